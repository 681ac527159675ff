"""The order of one sum or integral."""
