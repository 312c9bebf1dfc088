"""Test mapping: trying a draft of a spec, and saving it to the site."""
