"""Reading and writing files: deliveries, exports and saved models."""
