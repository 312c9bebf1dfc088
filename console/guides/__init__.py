"""`crossdock guide`: importing a schema into a site, and the page that shows a guide."""
