"""Readers of ground investigation files, each giving `Hole` records."""
