"""The order of the integral of min(1, sqrt(H/n)) from 0 to r, for an entropy H that is a minimum of monomials.

On a logarithmic scale the integrand is the least of eps and of the heights eps*sqrt(m/n), which rise, fall or stay
level. The integral is the height of its peak, times the length of the plateau there if a level height makes one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Symbol

from boundcalc.calculus.balancing.envelopes import Envelope, image, largest, leaves, smallest, times
from boundcalc.calculus.balancing.monomials import UNIT, Monomial, Shape, direction, root, scalar_sign, soft_log, tamed
from boundcalc.calculus.evidence.checks import is_known
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.scalars import HALF, ONE

EPS, N = Symbol("eps", positive=True), Symbol("n", positive=True)


@dataclass(frozen=True)
class Integrand:
    rising: tuple[Monomial, ...]
    level: tuple[Monomial, ...]
    falling: tuple[Monomial, ...]
    ends: tuple[Envelope, ...]  # beyond which the entropy vanishes, or falls off exponentially
    context: Context  # in which eps ranges over the whole interval

    @classmethod
    def of(cls, entropy: Sequence[Monomial], context: Context) -> "Integrand":
        """For the minimum of the monomials."""
        tame = [m for m in entropy if not (m.gated or m.shapes("growth"))]
        ends: list[Envelope] = []
        for steep in (m for m in entropy if m not in tame):
            cutoffs = [tamed(steep / other, context) for other in (Monomial.of(N), *tame)]
            if any(direction(cutoff, EPS, context) >= 0 for cutoff in cutoffs):
                raise Undecided("a part of the entropy rises steeply with eps")
            ends.append(largest(root(cutoff, EPS, context) for cutoff in cutoffs))
        heights: dict[int, list[Monomial]] = {1: [Monomial.of(EPS)], 0: [], -1: []}
        for m in tame:
            height = Monomial.of(EPS) * (m / Monomial.of(N)) ** HALF
            heights[scalar_sign(height.degree(EPS), context)].append(height)
        return cls(tuple(heights[1]), tuple(heights[0]), tuple(heights[-1]), tuple(ends), context)

    def integral(self, radius: Envelope | None) -> Envelope | None:
        """None stands for infinity."""
        ends = [*([] if radius is None else [radius]), *self.ends]
        if not ends and not self.falling:
            return None
        return image(smallest(ends), self._up_to) if ends else self._up_to()

    def landmarks(self) -> tuple[list[Monomial], list[Monomial]]:
        """Where a plateau may start; and where, short of the radius, the integrand may peak or a plateau stop."""
        starts = [self._crossing(up, level) for up in self.rising for level in self.level]
        stops = [self._crossing(other, down) for other in (*self.rising, *self.level) for down in self.falling]
        return starts, [*stops, *(leaf for end in self.ends for leaf in leaves(end))]

    def _crossing(self, a: Monomial, b: Monomial) -> Monomial:
        return root(a / b, EPS, self.context)

    def _at(self, height: Monomial, place: Monomial) -> Monomial:
        return height.at(EPS, place, self.context)

    def _up_to(self, *end: Monomial) -> Envelope:
        bounds: list[Envelope] = []
        for up in self.rising:
            bounds += [self._at(up, place) for place in (*end, *(self._crossing(up, down) for down in self.falling))]
            for level in self.level:
                stops = (*end, *(self._crossing(level, down) for down in self.falling))
                bounds += [self._plateau(level, self._crossing(up, level), stop) for stop in stops]
        return smallest(bounds)

    def _plateau(self, level: Monomial, start: Monomial, stop: Monomial) -> Envelope:
        """The integral of level/eps between two places, plus its value at the start."""
        context = self.context
        length = soft_log(stop / start, context)
        logs = [(argument, k) for argument, k in level.shapes("log") if argument.has(EPS)]
        if all(scalar_sign(k, context) > 0 for _, k in logs):
            # Each log is within a constant of its largest value on the middle third.
            result = length
            for base, k in level.powers.items():
                factor = Monomial.of(base)
                result *= self._at(factor, start if direction(factor, EPS, context) < 0 else stop) ** k
            return result
        (argument, k), *others = logs
        if others or len(self.level) > 1 or direction(argument, EPS, context) >= 0:
            raise Undecided("the entropy is eps^(-2) over logarithms whose integral is not known")
        logarithm = Monomial.of(Shape("log", argument))
        share = length / self._at(logarithm, stop)
        area = self._at(level * logarithm, stop)
        by_sign_of_growth: dict[int, Envelope] = {
            1: self._at(level, start) * length,
            0: times(area, smallest([share, soft_log(share, context)])),
            -1: times(area, smallest([share, UNIT])),
        }
        inner = by_sign_of_growth[scalar_sign(k + ONE, context)]
        if is_known(Relation(argument.formula, ">~", UNIT.formula), context):
            return inner
        # Beyond the place where the logarithm comes down to 1, the height stays.
        beyond = stop / root(argument, EPS, context)
        height = level / logarithm**k
        return largest([inner, times(height, smallest([beyond, soft_log(beyond, context), length]))])
