"""Logs, cross-sections and maps for print."""
