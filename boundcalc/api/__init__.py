"""One function for each command. They are exported, lazily, by `boundcalc` itself."""
