"""What operators are shown of the records, whether by a command, a page or the API."""
