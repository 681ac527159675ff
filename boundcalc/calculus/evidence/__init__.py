"""Why a relation is believed: numbers along sampled paths, and the prover."""
