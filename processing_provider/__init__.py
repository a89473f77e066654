"""The Processing provider: its tools, and their reading, writing and styling of layers."""
