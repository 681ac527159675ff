"""What `optimize` needs beyond balancing: a feasible point, a change of unknown, and optima with constants."""
