"""Changing crossdock.yaml, and the keys beside it, through forms."""
