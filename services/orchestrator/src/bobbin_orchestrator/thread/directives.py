"""Finds "run this on opus" in a message. When in doubt, it finds nothing.

Every family's name is also an ordinary word, and a model is as often the subject of the work as the
one to do it: "switch the summariser to haiku". So a name or an id counts only in a clause that
begins with a cue verb and is plainly about this thread. An id also counts as a message's heading.
"""

import re
from collections.abc import Sequence

from bobbin_common.model_catalog import family_of, version_of

LONGEST = 4000
"""A directive comes near an end of a message. The middle of a long one is pasted material."""

_NOT_SPOKEN = re.compile(
    r"""
      ```.*?(?:```|\Z) | `[^`\n]*`            # Code
    | ^[ \t]*>[^\n]*                          # A block quote
    | "[^"\n]*" | \u201c[^\u201c\u201d\n]*\u201d
    | (?<!\w)['\u2018][^'\u2018\u2019\n]*['\u2019](?!\w)
    | \b\w+://\S+
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_CLAUSE_END = re.compile(
    r"[.,;:!?]+(?=\s|$)|[\n()\u2014]|\s-\s|\b(?:and|but|then|so)\b|<@[^<>]*>|\s:[\w+-]+:"
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|dont|without|avoid|stop|instead of|rather than)\b|n['\u2019]t\b"
)
_THREAD = r"(?:this|the) (?:thread|session|conversation|chat|task|question|rest)"
_MERIT = r"(?:speed|cost|quality|accuracy)"
_HERE = rf"this one\b|now\b|(?:this|{_THREAD}|{_MERIT}|(?:this|that|which) case)[,:]"
_ELSEWHERE = re.compile(
    rf"(?<!thanks )(?<!thank you )\b((?:in|inside|for) (?!{_HERE})[^,:\n]{{1,60}})[,:]\s"
)
"""In "in app.py, use opus", the comma must not start a clause."""
_HEADING = re.compile(r"\s*(?:<@[^<>]*>[\s:,]*)?(?:model:? )?([\w./-]+?)\s*(?:[.,:!](?:\s|$)|\n|$)")

_OPENING = (
    r"(?:(?:please|pls|now|just|maybe|ok|okay|actually|also|hey|this time|from now on"
    r"|let.?s|(?:can|could|would|will) (?:you|we)|i(?: want|.d like| need) you to) )*"
)
_THIS = rf"(?:(?:this|that|it)(?: one)?|yourself|(?:(?:the|your) )?models?|{_THREAD})"
_WORK = (
    r"(?:review|fix|debug|investigate|analy[sz]e|check|solve|plan|refactor|look|think|compare"
    r"|answer|handle|continue|redo|retry|finish|(?:do|summari[sz]e|implement) (?:this|that|it))"
)
_JOB = r"(?:analysis|review|fix|investigation|bug|pr|refactor|rewrite|design|plan|debugging|work)"
_CUE = (
    r"(?:use|try|pick|choose"
    rf"|(?:switch|change|swap|move|upgrade|downgrade|go|set)(?: {_THIS})?(?: back| over)?"
    r"(?: from \S+)? to"
    rf"|(?:(?:re-?)?(?:run|do|try)|retry|answer|continue|handle|review|go|put|pin)(?: {_THIS})?"
    r"(?: again)? (?:on|with|using)"
    r"|(?:review|answer|handle|redo)(?: \S+){1,5}? with"
    rf"|{_WORK}(?: \S+){{0,5}}? using)"
)
_NAME = (
    r"(?:(?:the )?(?:latest|newest|claude|model) |the (?=\S+ model\b))*"
    r"(?P<name>[\w./-]+?)(?:[ -](?P<version>\d(?:[.-]\d)?))?(?: model)?"
)
_PURPOSE = (
    rf"(?:(?:for|on) (?:{_THIS}|now|{_MERIT}|th(?:e|is) {_JOB})"
    rf"|to {_WORK}\b.*|to(?: (?!in\b|our\b)\S+)+|(?:if|because)\b.*)"
)
_MANNER = (
    r"(?: (?:please|pls|thanks|instead|here|now|again|for me|going forward"
    r"|this time(?: around)?|from (?:now|here)(?: on)?))*"
)
_REQUEST = re.compile(f"{_OPENING}{_CUE} {_NAME}{_MANNER}(?: {_PURPOSE})?{_MANNER}")
_LEAD = (
    r"(?:(?:edit|update|change|modify|patch|open|configure|rewrite|refactor|add|make(?! it\b))"
    r"(?! (?:the |your )?models?\b| sure)"
    r"|we|they|our|my|the|why|how|does|did|should|(?:don.?t|do not|never)(?! use\b))"
)
_CARRIED_ON = re.compile(
    rf"((?:^|[.,;:!?>] |\n){_OPENING}{_LEAD} (?:(?! so )[^.,;:!?\n]|\.\w){{1,100}}) and "
    rf"(?={_CUE} )(?![^.,;\n]{{1,60}} (?:this|{_THREAD})\b)"
)
"""In "edit app.py and use opus" or "they call it and use opus", "and" must not start a clause."""
_ANOTHER_SENSE = re.compile(
    rf"(?<!claude )\bhaiku to (?!{_WORK}\b)|\banswer .*(?<!claude )\bhaiku$|\bhaiku to answer"
    r"|\bopus to (?:(?:re-?)?encode|decode|transcode|compress|stream|record)"
)
"""These two need no article to be a kind of poem and an audio codec."""


def model_asked_for(text: str, ids: Sequence[str]) -> str | None:
    """One of `ids`, which come in order of preference."""
    spoken = _spoken(text)
    clauses = _CLAUSE_END.split(_CARRIED_ON.sub(r"\1 ", _ELSEWHERE.sub(r"\1 ", spoken)))
    asked = {_heading(spoken, ids), *(_asked_in(" ".join(it.split()), ids) for it in clauses)}
    asked.discard(None)
    return asked.pop() if len(asked) == 1 else None


def model_named(name: str, ids: Sequence[str], version: str | None = None) -> str | None:
    """By its id, or by its family's name and perhaps the start of a version."""
    wanted = version_of(version or "")
    in_family = (id for id in ids if family_of(id) == name)
    undated = (id for id in ids if re.sub(r"-\d{8}$", "", id.lower()) == name or id.lower() == name)
    of_version = (id for id in in_family if version_of(id)[: len(wanted)] == wanted)
    return next(undated, None) or next(of_version, None)


def _spoken(text: str) -> str:
    """What the author says in their own voice, with a mark in place of the rest."""
    spoken = re.sub(r"[*~]", "", _NOT_SPOKEN.sub(" \ufffc ", text)).lower()
    half = LONGEST // 2
    return spoken if len(spoken) <= LONGEST else f"{spoken[:half]}\ufffc{spoken[-half:]}"


def _heading(spoken: str, ids: Sequence[str]) -> str | None:
    found = _HEADING.match(spoken)
    return model_named(found[1], ids) if found and not found[1].isalpha() else None


def _asked_in(clause: str, ids: Sequence[str]) -> str | None:
    request = _REQUEST.fullmatch(_NEGATION.split(clause)[0].strip())
    if not request or _ANOTHER_SENSE.search(request[0]):
        return None
    name, version = request["name"], request["version"]
    whole_id = model_named(f"{name}-{version}", ids) if version else None
    return whole_id or model_named(name, ids, version)
