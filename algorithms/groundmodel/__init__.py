"""The ground model: its surfaces, maps and volumes, and sections through it."""
