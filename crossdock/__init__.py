"""The library: EDI as pure code, with the configuration, stores and clients beside it."""
