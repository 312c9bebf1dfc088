"""A table as a spec sees it."""
