"""The English that tells a hypothesis from a step."""

import re
from enum import IntEnum

CONNECTIVES = frozenset(
    re.findall(
        r"\w+",
        "and or if iff for where when whenever with since because as so by then thus hence let is are be we the of to "
        "in on at it that all any some otherwise provided from set put take get gives using an up no do us",
    )
)


class Reach(IntEnum):
    """How long a hypothesis from the prose lasts."""

    SENTENCE = 0
    PARAGRAPH = 1
    CASE = 2  # to the next case, but after its paragraph it proves nothing
    SECTION = 3  # or to the end of its environment
    DOCUMENT = 4


class Force(IntEnum):
    """What it takes for a formula to be a hypothesis, given the words before it."""

    NEVER = 0  # "unless", "we do not assume"
    IF_FREE = 1  # "since", "where": it is a condition on symbols that the document has left free
    IF_CONDITION = 2  # "for": it has the shape of a condition
    ALWAYS = 3  # "suppose"


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_FILLER = (
    r"(?:[^\w,;]+(?:that|all|any|every|each|some|also|now|further|first|next|instead|only|both|an?|the|of|fixed|given"
    r"|small|large|arbitrary|positive|XC?))*[^\w,;]*$"
)
_NOT_A_NOUN = r"(?<!\bthis )(?<!\bthat )(?<!\bthe )(?<!\bour )"
_SUPPOSE = (
    r"let|letting|suppos(?:e|ing)|assum(?:e|ing)|assumption that|fix|take|taking|put|putting|pick|picking|choose"
    rf"|choosing|define|defining|denote"
    rf"|loss of generality,?|w\.?l\.?o\.?g\.?,?|consider|select|plug(?:ging)?(?: in)?|{_NOT_A_NOUN}set(?:ting)?"
)
_RESULT = r"then|so|thus|hence|gives?|yields?|get|obtain|find|shows?|see|implies|note|observe|since|because|us(?:e|ing)"
_CASE = r"case\s+\(?(?:\d|[ivab]+\b)"
# The rest of a clause that runs on without a pause, and so states no result.
_UNBROKEN = rf"\b(?:(?!\b(?:{_RESULT})\b)[^,:;])*"

# Each of these stands right before a formula.
SUPPOSES = _cue(
    rf"(?:{_SUPPOSE}){_FILLER}|(?:suppose|assume|assuming){_UNBROKEN}(?:satisf\w+|obeys?|that|:)\s*$"
    rf"|(?:suppose|assume){_UNBROKEN}have\s*$"
)
CHOOSES = _cue(rf"(?!suppos|assum)(?:{_SUPPOSE}|with|where){_FILLER}")
OPENS_CASE = _cue(
    rf"{_CASE}|first,? (?:suppose|assume|consider)|(?:suppose|assume|consider) first|contra(?:diction|ry)"
)
WITHHOLDS = _cue(rf"(?:unless|even if|(?:not|n't|never|without)(?: need to)? (?:assum|suppos)\w+){_FILLER}")
EXAMPLE = _cue(r"for (?:example|instance)|e\.g\.|special case")
SUBSTITUTES = _cue(rf"plug(?:ging)?(?: in)?{_FILLER}")  # what follows may be the value, or the result
CONDITIONS = _cue(
    rf"(?:if|provided|whenever|when|unless|(?<!at )once|(?:long|soon) as|such that|s\.t|subject to|satisfying"
    rf"|(?:^|(?<=the )|(?<=  ))(?:case|regime|range)|{_CASE}){_FILLER}"
)
SOLVES = _cue(rf"(?:solv(?:e|ing)|equat(?:e|ing)|balanc(?:e|ing)){_FILLER}")
RESTRICTS = _cue(rf"(?:with|such that|satisfying){_FILLER}")
QUALIFIES = _cue(rf"(?:for|at|on|under|over|choice){_FILLER}")
ADDS = _cue(rf"(?:with|where|while|here){_FILLER}")  # a condition, or else a claim
JUSTIFIES = _cue(rf"(?:since|because|as|by|using|use[sd]?|recall(?:ing)?|fact|bound|inequality|estimate){_FILLER}")
CONCLUDES = _cue(
    rf"(?:then|so|thus|hence|therefore|gives?|yields?|get|obtain|have|implies|follows|i\.e\.|that is),?{_FILLER}"
)
WANTS = _cue(
    rf"(?:(?:{_SUPPOSE}|chosen|enough|tune|find)\b[^,:;]*\bso that|needs?|needed|requir\w+|wants?"
    rf"|to (?:ensure|guarantee|make)"
    rf"|(?<!\bthis )(?<!\bthat )(?<!\bsame )(?:conditions?|constraints?|equation|event)"
    rf"|whether|solves|solution (?:to|of)|or"
    rf"|equivalently,?|equivalent to|iff|suffices|sufficient|necessary|defined (?:by|through|via))"
    rf"(?:\s+(?:to|have|is|for))*{_FILLER}|(?:whenever|provided|unless|suppose|assume){_UNBROKEN}$"
    rf"|if\b(?!.*\b(?:is|at most|becomes|equals|costs?|pays?|incur)[\s:]*$){_UNBROKEN}$"
)
PURPOSE = _cue(rf"(?:so that|to (?:ensure|guarantee|make)){_FILLER}")  # after a definition, a claim about it
DENIES = _cue(
    rf"(?:(?:not|n't|never) (?:true|hold|have|the case|claim|say|imply|mean|conclude)|false|tempting to \w+"
    rf"|hopes?|wish|(?:not|n't) expect|cannot (?:have|expect|hope for)|conjectured?"
    rf"|contradiction,?|would (?:imply|mean|force)|(?:otherwise|else|not|were)\b.*\bwould \w+){_FILLER}"
)
LIMIT = re.compile(r"\b[aA]s\s+(?:\\[A-Za-z]+|\w)\s*$")  # with the left side of "as h \\to 0"
CONTINUES = re.compile(r"[\s,]*\b(?:and|but)\b[\s,]*(?:that\s*)?", re.IGNORECASE)

# Each of these stands right after a formula.
IMPLIES = re.compile(r"\s*(?:implies|is equivalent|iff|if and only)", re.IGNORECASE)
ENDS_CLAUSE = re.compile(r"[\s,;]*(?:$|(?:and\s+)?(?:so|hence|thus|therefore|which|because|since|by|where)\b)")
IS_DISMISSED = re.compile(r"\W*(?:or\s*$|(?:then )?(?:we are done|there is nothing to|the \w+ is (?:trivial|vacuous)))")
IS_WANTED = re.compile(r"\W*(?:(?:which|this)\s+)?(?:or\b|holds? (?:only|if|when|as)|only (?:if|when|for)|requires)")
IS_DENIED = re.compile(
    r"\W*(?:(?:which|this|that)\s+)?(?:is (?:false|not true|not valid|impossible|absurd|wrong|violated)|fails"
    r"|(?:does not|cannot|need not) (?:hold|be true|follow)|(?:is )?a contradiction|contradict)"
)

# These stand at the start of a sentence.
OPENS_CONDITION = re.compile(
    r"\W*(?:(?:and|but|so|thus|hence|then|now)\W+)?(?:if|for|when|whenever|with)\b", re.IGNORECASE
)
OPENS_HYPOTHESIS = re.compile(r"\W*(?:now,? )?(?:let|fix|suppose|assume)\b", re.IGNORECASE)
LOOKS_BACK = re.compile(r"\W*(?:here|where|recall|note|indeed|this|these|both|above|in this|the)\b", re.IGNORECASE)
OTHER_CASE = re.compile(
    r"\W*(?:otherwise|if not|else|in the (?:other|opposite|remaining) (?:case|regime))", re.IGNORECASE
)
IN_GENERAL = re.compile(rf"{OTHER_CASE.pattern}|\W*(?:in general|without (?:this|that) )", re.IGNORECASE)
ENDS_CASE = re.compile(
    rf"{IN_GENERAL.pattern}|\W*(?:{_CASE}|(?:in|combining) (?:both|either|all|the two|the general) case"
    r"|(?:now|next|finally),? (?:suppose|assume|consider)|(?:suppose|assume|consider) (?:now|next|instead))",
    re.IGNORECASE,
)

# These may stand anywhere in the sentence.
_ENOUGH = r"(?:(?:large|small|big) enough|sufficiently (?:large|small))"
EVENTUALLY = _cue(rf"{_ENOUGH}|eventually|for (?:all )?(?:large|small)\s+X\b")
CONTRADICTS = _cue(r"(?<!for )(?<!by )(?<!for a )(?<!of )(?<!towards a )(?<!toward a )contradict|impossible|absurd")
LOOSELY = _cue(r"(?:first|leading) order|approximately|roughly|in (?:expectation|distribution|law)|on average")
DIVISIBLE = _cue(r"(?:is|for) (?:even|odd)|divisible|multiple of|is an integer")
OF_VECTORS = _cue(r"vector|orthogonal|perpendicular|pythagor|hilbert|uncorrelated|cross.term|disjoint")
_IGNORES = (
    r"(?<!not )(?<!never )(?:up to|hid(?:es?|ing|den)|ignor\w+|suppress\w*|omit\w*)(?:\s+(?!not? )[\w-]+){0,3}?\s+"
)
IGNORES_CONSTANTS = _cue(rf"{_IGNORES}constant")
IGNORES_LOGS = _cue(rf"{_IGNORES}(?:poly-?)?log")
EXISTS = _cue(r"(?:for some|there (?:is|are|exists?)(?: an?| some)?)(?: \w+)?\s+X\b")
THROUGHOUT = _cue(r"throughout|from now on|henceforth|in what follows")
FOR_ALL = _cue(r"for (?:all|any|every)\s*$")
OF_CONSTANT = _cue(
    r"there (?:is|are|exists?)\b[^.]*\bconstants?\b"
    r"|(?:for some|there (?:is|are|exists?))(?: \w+){0,2}\s+(?:constants?|XC)\b"
)
LARGE_CONSTANT = _cue(
    rf"{_ENOUGH}(?: \w+)?\s+(?:constants?|XC)\b|(?:constants?|XC)\s+(?:(?:is|are|chosen)\s+)*{_ENOUGH}"
)
SENTENCE_END = re.compile(
    r"(?<!\b[a-z]\.[a-z])(?<!\bEq)(?<!\beq)(?<!\bcf)(?<!\bal)(?<!\bresp)(?<![cC]ase \d)[.?!](?=\s|$)"
)
