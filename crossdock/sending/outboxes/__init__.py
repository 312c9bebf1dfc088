"""What our own systems drop in an outbox: read, written as EDI, and sent once."""
