"""crossdock.yaml, as checked and frozen data."""
