"""Units, horizons, surfaces and synthetic CPTs."""
