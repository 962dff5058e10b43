"""The words that people put above the columns of an edge list."""

import re
from collections.abc import Iterable, Sequence

from graphtide.io.text.cells import is_value


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENDS = [
    (word_set(sources), word_set(targets))
    for sources, targets in [
        ("source src fromnodeid sourceid srcid", "target dst dest destination tgt trg tonodeid"
         " targetid dstid"),
        ("sender", "recipient recipients receiver receivers"),
        ("citing citer", "cited citee"),
        ("from fromnode fromid fbus", "to tonode toid tbus"),
        ("origin orig", "destination dest"),
        ("caller payer follower rater buyer lender seller",
         "callee payee followee followed ratee supplier borrower"),
        ("ego parent tail", "alter child head"),
        ("quelle von de origen", "ziel nach vers cible destino"),
        ("u i", "v j"),
    ]
]  # fmt: skip
"""Words for the source and for the target, the surest first."""
_ONE_WAY = (
    word_set("sender citing citer caller payer follower rater buyer lender seller retweeter"
             " replier"),
    word_set("recipient recipients receiver cited citee callee called payee followee followed"
             " following ratee rated supplier borrower buyer seller retweeted replied"),
)  # fmt: skip
"""Words for ends that play different parts. Programs write source, target, from and to for any."""
_MAIL = word_set("mail email subject cc bcc message msg")
_NODE_NOISE = word_set(
    "id ids node nodeid vertex name user account address addr email paper patent bus as asn "
    "idx index no nr key code airport station ip"
)
_NODE_STEMS = word_set(
    "node vertex v n id user person author actor member student individual agent as name "
    "gene protein account country player item page ind p interactor"
)
_TWINS = {"1": "2", "0": "1", "a": "b", "i": "j", "u": "v", "x": "y", "one": "two"}

_TIMES = [
    word_set("time timestamp datetime ts t unixts unixtime epoch unix tstamp zeit zeitstempel"),
    word_set("date created start begin onset since sent when datum fecha occurred published"),
    word_set("year step timestep month day week period round wave snapshot tick congress jahr py"),
]
_TIME_NOISE = word_set(
    "at on utc gmt local s ms sec seconds millis milliseconds event edge link iso"
)
_ENDINGS = word_set("end until stop terminus finish ended removed deleted expires endtime enddate")
_ENDINGS |= word_set("stoptime stopdate finishtime finished")
_WEIGHTS = word_set("weight weights w wt gewicht poids peso")
_QUANTITIES = word_set(
    "value amount rating count strength score sign volume capacity distance cost frequency freq "
    "length flow probability similarity susceptance quantity price n num total bytes sum"
)
_STRENGTHS = word_set("count strength frequency freq n num flow similarity susceptance")
"""Quantities of which 0 means no link, as in a matrix that was melted into rows."""
_SCALES = word_set("rating score stars grade distance dist cost length price delay latency")
"""Quantities of which 0 is a value like any other."""
_UNITS = {
    word: words.split()[0]
    for words in (
        *("ns nanos nanosecond nanoseconds", "us µs micros microsecond microseconds"),
        *("ms msec millis millisecond milliseconds", "s sec secs second seconds"),
        *("min mins minute minutes", "h hh hr hrs hour hours", "d day days", "w week weeks"),
        *("mo month months", "y year years"),
    )
    for word in words.split()
} | {"mm": "min", "ss": "s"}
ACTIONS = word_set("action op operation event change type status")
DIRECTIONS = word_set("type directed direction")
CLASSES = [("ci", "cj"), ("class i", "class j"), ("si", "sj")]
_LABELS = word_set("id edge key label index row unnamed kind category note notes comment layer")
NODE_NAMES = ("id", "node", "node id", "nodeid", "vertex", "name", "node name", "label")
"""For the column of a node file that names the nodes, the surest first."""


def tokens(name: str) -> list[str]:
    """``FromNodeId``, ``from_node_id`` and ``From node ID`` alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.lower())


def plain(name: str) -> str:
    return " ".join(tokens(name))


def first_headed(header: Sequence[str] | None, words: Iterable[str]) -> int | None:
    """The column of the first of the plain ``words`` that heads one."""
    names = [plain(name) for name in header or ()]
    return next((names.index(word) for word in words if word in names), None)


def _core(name: str, noise: frozenset[str]) -> str:
    return "".join(token for token in tokens(name) if token not in noise)


def node_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """The likeliest (source, target) columns. More than one pair means a tie."""
    cores = [_core(name, _NODE_NOISE) for name in names]
    any_source = frozenset().union(*(sources for sources, _ in _ENDS))
    any_target = frozenset().union(*(targets for _, targets in _ENDS))
    for sources, targets in [*_ENDS, (any_source, any_target)]:
        firsts = _prefer_ids([at for at, core in enumerate(cores) if core in sources], names)
        seconds = _prefer_ids([at for at, core in enumerate(cores) if core in targets], names)
        if firsts and seconds:
            return [(first, second) for first in firsts[:2] for second in seconds[:2]]
    places = {tuple(tokens(name)): place for place, name in enumerate(names)}
    twins = [
        (place, places[twin])
        for words, place in places.items()
        for at, word in enumerate(words)
        if word in _TWINS
        and _NODE_STEMS.intersection(words[:at] + words[at + 1 :])
        and (twin := (*words[:at], _TWINS[word], *words[at + 1 :])) in places
    ]
    firsts = _prefer_ids([first for first, _ in twins], names)
    return [pair for pair in twins if pair[0] in firsts]


def node_end(name: str) -> int | None:
    """0 for a word that names a source, 1 for a target."""
    core = _core(name, _NODE_NOISE)
    return next((end for words in _ENDS[:5] for end in (0, 1) if core in words[end]), None)


def is_end_word(word: str) -> bool:
    """Whether a word says only which end of a link a column holds, as ``from`` does."""
    return any(word in words for pair in (_ENDS[0], _ENDS[3]) for words in pair)


def goes_one_way(source: str, target: str, *, is_mail: bool) -> bool:
    """Whether the headers of two ends, in either order, say that a link has a direction."""
    ends = set(tokens(source)), set(tokens(target))
    firsts, seconds = _ONE_WAY
    if is_mail:
        firsts, seconds = firsts | {"from"}, seconds | {"to"}
    return any(
        (one - other) & firsts and (other - one) & seconds for one, other in (ends, ends[::-1])
    )


def is_of_mail(header: Sequence[str]) -> bool:
    return any(_MAIL.intersection(tokens(name)) for name in header)


def _prefer_ids(columns: list[int], names: Sequence[str]) -> list[int]:
    bare = [column for column in columns if len(tokens(names[column])) == 1]
    return [column for column in columns if "id" in tokens(names[column])] or bare or columns


def time_rank(name: str) -> int | None:
    """How surely a name is that of the event's time: 0 is surest, None not at all."""
    if is_end(name) or is_duration(name):
        return None
    for rank, words in enumerate(_TIMES):
        if _core(name, _TIME_NOISE) in words or "".join(tokens(name)) in words:
            return rank
    words = frozenset(tokens(name)) - {"t"}
    if words & {"zone", "birth", "updated", "modified", "travel", "response"}:
        return None
    if words & (_TIMES[0] | _TIMES[1]) or name.lower().endswith(("_at", "starttime", "startdate")):
        return len(_TIMES) + (not words & _TIMES[1] - {"date"})
    return len(_TIMES) + 2 if "year" in words else None


def is_end(name: str) -> bool:
    words = tokens(name)
    rest = set(words) - _ENDINGS - _TIME_NOISE - _TIMES[0] - {"date", "year", "valid"}
    if rest == {"to"}:
        return len(words) > 1
    return not rest and bool(_ENDINGS.intersection(words))


def is_duration(name: str) -> bool:
    return bool({"duration", "dur"}.intersection(tokens(name)))


def is_bare_duration(name: str) -> bool:
    """``duration`` or ``duration_ms``, but not ``loan_duration``, which may be anything's."""
    return _core(name, frozenset({*_UNITS, "in"})) == "duration" or (
        _core(name, frozenset(_UNITS)) == "dur" and time_unit(name) is not None
    )


def time_unit(name: str) -> str | None:
    """The unit that a header such as ``duration_ms`` or ``minutes`` states."""
    return next((_UNITS[word] for word in tokens(name) if word in _UNITS), None)


def is_strength(name: str) -> bool:
    return bool((_STRENGTHS | _WEIGHTS).intersection(tokens(name)))


def has_real_zero(name: str) -> bool:
    return bool(_SCALES.intersection(tokens(name)))


def is_weight(name: str) -> bool:
    return _core(name, word_set("edge link tie")) in _WEIGHTS


def is_quantity(name: str) -> bool:
    return bool((_QUANTITIES | _WEIGHTS).intersection(tokens(name)))


def is_label(name: str) -> bool:
    """Whether the name marks a column that numbers or describes the rows."""
    words = set(tokens(name)) - {"0"}
    return words <= _LABELS | ACTIONS | DIRECTIONS


def is_value_header(name: str) -> bool:
    """Whether the name is that of a time or an amount, and so not of a node."""
    return time_rank(name) is not None or is_end(name) or is_duration(name) or is_quantity(name)


def could_be_header(cells: Sequence[str]) -> bool:
    names = [cell.strip() for cell in cells if cell.strip()]
    return 2 <= len(names) <= 1000 and not any(map(is_value, names))


def is_header(cells: Sequence[str]) -> bool:
    if not could_be_header(cells):
        return False
    names = [cell.strip() for cell in cells if cell.strip()]
    if node_pairs(names):
        return True
    short = [name for name in names if len(tokens(name)) <= 2]
    roles = (time_rank(name) is not None or node_end(name) is not None for name in short)
    return sum(roles) + any(map(is_weight, short)) >= 2
