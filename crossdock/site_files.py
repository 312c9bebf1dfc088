"""What a site's folder holds."""

CONFIG_FILE = "crossdock.yaml"
SPECS = "specs"
KEYS = "keys"
DATA = "data"
