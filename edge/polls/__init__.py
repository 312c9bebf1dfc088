"""Pick-ups: receivers that go and fetch. There is a module for each `type`."""
