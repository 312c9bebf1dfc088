"""The story of an order or a load: which documents belong to it, and what became of each."""
