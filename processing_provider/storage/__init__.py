"""Layers and rasters to arrays and back, and writing that loses nothing."""
