"""Tables, in CSV or XLSX: from bytes to named columns and rows of text, and from those to documents."""
