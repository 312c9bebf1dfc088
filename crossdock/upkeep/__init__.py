"""Looking after a site's stores: backup, restore and retention."""
