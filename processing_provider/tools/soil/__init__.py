"""Interpreting and classifying readings."""
