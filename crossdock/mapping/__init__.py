"""Specs: YAML compiled once into a mapping and a conformance check for one type of document."""
