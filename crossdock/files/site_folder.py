"""What a site's folder holds."""

CONFIG_FILE = "crossdock.yaml"
SPECS = "specs"
TRANSFORMS = "transforms"
LOOKUPS = "lookups"
KEYS = "keys"
DATA = "data"
SCHEMAS = "schemas"  # for editors alone

# In DATA, for an embedded site.
RECORDS = "records.db"
RAW = "raw"

# In DATA, for any site.
LAST_GOOD = "last-good-configuration.zip"
