"""An operator's act: stored with a line for each thing that it is on, then carried out through the lifecycle."""
