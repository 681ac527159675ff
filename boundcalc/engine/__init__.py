"""Derive bounds on a named quantity from rules that are data."""
