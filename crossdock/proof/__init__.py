"""Proof bundles: all that shows who sent one document, and what the other side said of it."""
