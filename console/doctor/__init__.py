"""`crossdock doctor`: whether a site can do its work."""
