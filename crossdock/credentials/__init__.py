"""Certificates, SSH keys and passwords."""
