"""Stored runs and history files."""
