"""Settle any claim: proved with a certificate, refuted with a witness and a repair, or undecided with the reason."""

from boundcalc.claims.verdict import settle

__all__ = ["settle"]
