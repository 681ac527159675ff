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
