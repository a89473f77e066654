"""Matplotlib figures. They never use pyplot, so any thread may draw them."""
