"""What waits for a person, and what a person can do about it."""
