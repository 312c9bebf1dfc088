"""Files on disk: durable writes, payloads, YAML, and the layout of a site's folder."""
