"""Random claims that are close to the border between true and false, and a numerical oracle for the verdicts."""
