"""The English that tells a hypothesis from a step."""

import re
from enum import IntEnum

CONNECTIVES = frozenset(
    re.findall(
        r"\w+",
        "and or if iff for where when whenever with since because as so by then thus hence let is are be we the of to "
        "in on at it that all any some otherwise provided from set put take get gives using",
    )
)


class Reach(IntEnum):
    """How long a hypothesis from the prose lasts."""

    SENTENCE = 0
    PARAGRAPH = 1
    SECTION = 2  # or to the end of its environment


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_FILLER = r"(?:\W+(?:that|all|any|every|each|some|also|now|further|first|next|instead|only|both|a|an|the|of|fixed|given))*\W*$"
_SUPPOSE = r"let|letting|suppos(?:e|ing)|assum(?:e|es|ing|ptions?)|fix|set|setting|take|taking|put|putting|pick|picking"
_CHOOSE = r"choose|choosing|choice|define|defining|denote|write|consider|select"
# A clause that runs on from these words without a pause states no result.
_UNBROKEN = r"\b(?:(?!\b(?:then|so|thus|hence|gives?|yields?|get|obtain|find|shows?|see|implies)\b)[^,:;])*$"

# These stand right before a formula that is assumed.
SUPPOSES = _cue(rf"(?:{_SUPPOSE}|{_CHOOSE}){_FILLER}|(?:suppose|assume|assuming){_UNBROKEN}")
CONDITIONS = _cue(
    rf"(?:if|provided|whenever|when|unless|once|(?:long|soon) as|case|regime|range|such that|s\.t|subject to|satisfying)"
    rf"{_FILLER}"
)
QUALIFIES = _cue(rf"(?:for|with|where|at|on|under|over|as|while|here){_FILLER}")
JUSTIFIES = _cue(rf"(?:since|because|using|use[sd]?|recall(?:ing)?|fact){_FILLER}")
CONCLUDES = _cue(rf"(?:then|so|thus|hence|therefore|gives?|yields?|get|obtain|have|implies|follows){_FILLER}")
CONTINUES = re.compile(r"[\s,]*\b(?:and|but)\b[\s,]*(?:that\s*)?", re.IGNORECASE)

# A formula after these words is wanted, solved or denied, not claimed.
NOT_CLAIMED = _cue(
    rf"(?:(?:{_SUPPOSE}|{_CHOOSE}|chosen|enough|tune|find)\b[^,:;]*\b(?:so|such) that"
    rf"|needs?|needed|requires?|requiring|wants?|ensure|guarantee|conditions?|constraints?|equation|event|whether"
    rf"|solv(?:e|es|ing)|solution (?:to|of)|equat(?:e|ing)|or|equivalent(?:ly| to)?|iff|suffices|sufficient|necessary"
    rf"|(?:not|n't|never) (?:true|hold|have|the case|claim|say|imply)|false|tempting to \w+|defined? (?:by|through|via))"
    rf"(?:\W+(?:to|have|is|for X))*{_FILLER}"
    rf"|(?:if|whenever|provided|unless|need|require|smallest|largest){_UNBROKEN}"
)
# A formula before these words is a condition, or is denied.
NOT_CLAIMED_AFTER = re.compile(
    r"\W*(?:(?:which|this|that)\s+)?(?:implies|is equivalent|iff|if and only|or\b|holds? (?:only|if|when)|only (?:if|when|for)"
    r"|is (?:false|not|impossible|absurd|wrong|violated)|fails|does not|cannot|need not|(?:is )?a contradiction|contradict)",
    re.IGNORECASE,
)
IMPLIES = re.compile(r"\s*(?:implies|is equivalent|iff|if and only)", re.IGNORECASE)
EVENTUALLY = _cue(r"(?:large|small|big) enough|sufficiently (?:large|small)|eventually|for (?:all )?(?:large|small) X")
EXISTS = _cue(r"for some\b|there (?:is|are|exists?)\b")
SENTENCE_END = re.compile(r"(?<!\b[a-z]\.[a-z])(?<!\bEq)(?<!\beq)(?<!\bcf)(?<!\bal)(?<!\bresp)[.?!](?=\s|$)")
