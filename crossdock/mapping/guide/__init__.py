"""A spec's guide: what a document may hold. The map, which says what it means, shares only the paths with it."""
