"""An internal error fails a test, where a user would be told "undecided"."""

import os

os.environ["BOUNDCALC_DEBUG"] = "1"
