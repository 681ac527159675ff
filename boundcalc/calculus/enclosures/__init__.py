"""Sums and integrals with their constants."""
