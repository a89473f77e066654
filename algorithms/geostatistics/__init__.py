"""Variograms and kriging."""
