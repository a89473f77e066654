"""What logs and sections show, whether on screen, on paper or in layers."""
