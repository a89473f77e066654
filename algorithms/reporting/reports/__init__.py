"""The HTML report, and what each tool puts in it."""
