"""What needs a person, as alerts and as metrics."""
