"""The steps of a delivery. Each reads the records, asks the lifecycle, and writes what it says."""
