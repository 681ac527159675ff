"""Answers that depend on the regime: split the work into cases, and join the results again."""
