"""The commands. Each module here has an `app` that becomes part of `crossdock`."""
