"""What operators touch: the `crossdock` command."""
