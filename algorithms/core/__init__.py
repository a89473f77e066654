"""Soundings, tables, grids and the other pieces that all the science shares."""
