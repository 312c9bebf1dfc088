"""Coverage-guided fuzzing of everything that reads a partner's bytes."""
