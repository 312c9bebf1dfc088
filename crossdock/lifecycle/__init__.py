"""Every change of a document's state, as pure code. Start at `transitions`."""
