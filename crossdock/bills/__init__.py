"""What a bill is compared by, and the rules that say when two look alike. Start at `rules`."""
