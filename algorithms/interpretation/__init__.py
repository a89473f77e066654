"""Stresses, normalised parameters, charts and correlations."""
