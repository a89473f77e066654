"""A synthetic site whose true ground model is known."""
