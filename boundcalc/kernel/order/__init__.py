"""The checker of order claims: a proof by contradiction, from a table of lemmas and linear arithmetic."""
