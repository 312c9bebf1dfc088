"""The records, in SQL. Each function takes a connection, so that callers choose what is atomic."""
