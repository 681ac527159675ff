"""The trusted core: a normal form for formulas, a table of lemmas, and the checker of certificates."""
