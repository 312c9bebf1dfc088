"""Processes: the Temporal worker, and the embedded stack behind `crossdock up`."""
