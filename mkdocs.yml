site_name: boundcalc
site_description: Derive, prove and cross-check rates in statistics and learning theory.
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  anchors: warn
nav:
  - Tour: index.md
  - Basics:
      - formulas.md
      - meaning.md
  - Rates:
      - derive.md
      - catalogue.md
      - rates.md
      - simplify.md
      - rules.md
  - Worked sources:
      - sources/index.md
      - sources/chaining.md
      - sources/empirical-processes.md
      - sources/low-norm.md
      - sources/minimum-norm.md
      - sources/ridgeless.md
      - sources/slips.md
  - Proofs:
      - prove.md
      - exact.md
      - verify.md
  - Experiments:
      - check.md
      - solvers.md
  - Output:
      - latex.md
      - python.md
  - Look-up:
      - reference.md
      - limits.md
      - speed.md
      - architecture.md
