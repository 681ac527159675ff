"""The numerical cross-check: certified solvers, the experiments built on them, and their statistics."""
