"""Built-in mapping specs and conformance rules, as data."""
