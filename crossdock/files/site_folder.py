"""What a site's folder holds."""

CONFIG_FILE = "crossdock.yaml"
SPECS = "specs"
KEYS = "keys"
DATA = "data"
SCHEMAS = "schemas"  # for editors alone

# In DATA, for an embedded site.
RECORDS = "records.db"
RAW = "raw"
