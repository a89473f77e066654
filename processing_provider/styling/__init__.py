"""How layers and layouts are styled, named and grouped."""
