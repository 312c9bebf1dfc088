"""Emptying outboxes. It runs as a pick-up does, and `crossdock.sending.outboxes` decides what is sent."""
