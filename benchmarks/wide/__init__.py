"""Every way in, way out and act of an operator, on little and on much, through a site that `crossdock up` runs."""
