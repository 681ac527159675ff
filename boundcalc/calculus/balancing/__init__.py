"""Balancing: where powers and logs of an unknown cross. `optimize`, `solve`, `dudley` and `rate` rest on it."""
