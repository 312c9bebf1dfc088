"""Order, retries, timers and signals. No I/O and no EDI."""
