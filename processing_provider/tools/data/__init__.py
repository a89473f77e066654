"""Importing soundings, logs and samples."""
