"""Synthetic CPTs: predicted soundings with their bounds."""
