"""Site-specific classes: mixtures, x-means, k-means and graded samples."""
