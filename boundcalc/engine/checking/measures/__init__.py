"""Numerical values of quantities, from their definitions. Every draw is seeded."""
