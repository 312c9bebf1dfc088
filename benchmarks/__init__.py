"""Crossdock beside its peers, on the same input in one run. `python -m benchmarks --help` lists the jobs."""
