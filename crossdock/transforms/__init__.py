"""A site's JSONata files, and the bodies that are made with them. Nothing here reads a store or a server."""
