"""Derive, prove and cross-check rates in statistics and learning theory."""
