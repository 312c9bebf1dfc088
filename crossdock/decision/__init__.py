"""The decision on one document, as pure functions that intake, replay and `check` all share."""
