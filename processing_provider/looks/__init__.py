"""How outputs appear: styles, groups in the project, and print layouts."""
