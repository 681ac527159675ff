"""Rigorous expansions, as t -> oo, of formulas whose symbols follow given paths in t."""
