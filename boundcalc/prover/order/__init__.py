"""The search for proofs of order claims. The kernel checks whatever it finds."""
