"""Entropies and their integrals, for `dudley` and `rate`."""
