"""Bytes to documents and back: one envelope model for every syntax."""
