"""A bill beside the tender or order that it is for, and what was shipped. It reads no store."""
