"""Ordered units, their horizon picks, and surfaces that never cross."""
