"""A folder per toolbox group. Each tool is declared in one file, and runs in its `_run` file."""
