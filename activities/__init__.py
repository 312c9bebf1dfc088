"""One short, idempotent function a step, joining the library to the stores and the network."""
