"""Time `verify`, and count its verdicts.

python benchmarks/documents.py            a sample document, of 1 to 1000 sections
python benchmarks/documents.py FILE...    your own documents
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import boundcalc

SECTION = r"""
\section{Section %(k)d}
\begin{proof}
%% boundcalc: assume 1 <= s <= d, d >= 2
%% boundcalc: given
\[ \mathbb{E}\|\hat\theta - \theta\|^2 \le %(k)d\frac{s\log d}{nh} + h^2 . \]
With $h := (s \log d/n)^{1/3}$ the two terms meet, which is the best that this argument can do:
\begin{align*}
  \mathbb{E}\|\hat\theta - \theta\|^2 &\le (%(k)d + 1)\Big(\frac{s\log d}{n}\Big)^{2/3} \\
    &\lesssim %(k)d\Big(\frac{d\log d}{n}\Big)^{2/3} .
\end{align*}
\end{proof}
"""


def measure(path: Path) -> Counter[str]:
    start = time.process_time()
    counts = Counter[str](boundcalc.verify(path).answer.counts)
    print(f"{time.process_time() - start:6.2f} s  {dict(counts)}  {path.name}")
    return counts


def main(files: list[str]) -> None:
    if files:
        total = sum((measure(Path(file)) for file in files), Counter[str]())
        steps = total.total() - total["premise"]
        print(f"{total['proved'] + total['refuted']} of {steps} steps decided: {dict(total)}")
        return
    with tempfile.TemporaryDirectory() as folder:
        for size in (1, 10, 100, 1000):  # no two sections are alike, so no cache helps
            path = Path(folder, f"{size}-sections.tex")
            path.write_text("".join(SECTION % {"k": size + k} for k in range(size)))
            measure(path)


if __name__ == "__main__":
    main(sys.argv[1:])
