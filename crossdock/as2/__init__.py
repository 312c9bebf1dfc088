"""AS2 (RFC 4130 and 5402) with no I/O in it: bytes in, bytes out."""
