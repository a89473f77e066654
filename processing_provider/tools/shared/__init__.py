"""Outputs that tools of several groups write."""
