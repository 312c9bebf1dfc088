"""Receivers. Each ends its protocol and calls the one `Gateway.emit`. None parses a document."""
