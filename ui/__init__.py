"""The dock, its map tools and the menu."""
