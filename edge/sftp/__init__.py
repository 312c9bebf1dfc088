"""The SFTP server that partners reach. Its folders are views of the records, and no path touches a disk."""
