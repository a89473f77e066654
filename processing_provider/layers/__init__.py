"""CRSs, and reading and writing layers. The dock uses these too."""
