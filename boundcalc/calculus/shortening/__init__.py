"""The shortest formula of the same order, for formulas without sums or integrals."""
