"""What every process shares: logging, process pools and the names that Temporal knows our work by."""
