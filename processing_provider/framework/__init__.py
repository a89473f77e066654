"""What every tool is built on: its parameters, its inputs and its outputs."""
