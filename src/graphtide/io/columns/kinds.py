"""Headers that name a kind of node, such as ``userId`` and ``movieId``."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from graphtide.io.columns import _kind_words as words
from graphtide.io.columns import vocabulary
from graphtide.network.modes import UNNAMED, plural

_ID_WORDS = ("id", "ids", "key", "no", "nr", "num", "code", "idx", "uuid", "guid", "hash")
_LIST_WORDS = frozenset({"ids", "names", "list", "s"})
_NOISE = _LIST_WORDS | {*_ID_WORDS, "name", "display"}
_SINGULARS = {plural(word): word for word in (*words.FAMILIES, *words.RELATIVES)}
_SINGULARS["women"] = "woman"

Verdict = Literal["one", "two", "two unless shared", "either", "unknown", "unsaid"]
"""``two unless shared`` is for such as investors and companies, which may be the same firms.
``unknown`` is for two words that may name kinds, and ``unsaid`` for such as ``source`` or ``a``."""


class Kind(NamedTuple):
    name: str
    """In the singular, and empty if the header says nothing but which end it is."""
    is_plural: bool
    is_id: bool

    @property
    def noun(self) -> str:
        """``paper`` in ``cited paper`` or ``paper 1``."""
        return self.name.rstrip("0123456789 ").rpartition(" ")[2]

    @property
    def family(self) -> frozenset[str] | None:
        # The other party to a call is no political one.
        return None if self.name.endswith(" party") else words.FAMILIES.get(self.noun)


def kind_of(header: str) -> Kind:
    """``user`` from ``userId``, ``USERID``, ``user_name`` or ``users``."""
    tokens = vocabulary.tokens(header)
    kept = [word for word in tokens if word not in _NOISE and not vocabulary.is_end_word(word)]
    name, is_id = " ".join(kept), bool(tokens) and tokens[-1] in _ID_WORDS
    for ending in ("id", "name", " title"):
        stem = name.removesuffix(ending)
        if name not in words.FAMILIES and (stem in words.FAMILIES or stem in words.RELATIVES):
            name, is_id = stem, is_id or (ending == "id" and stem != name)
    name = words.SPELLINGS.get(name, name)
    is_plural = name in _SINGULARS or not _LIST_WORDS.isdisjoint(tokens)
    return Kind(_SINGULARS.get(name, name), is_plural, is_id)


def is_user_item(source: str, target: str) -> bool:
    """The headers of DyGLib and TGN, which they also give to networks of one mode."""
    return (source.lower(), target.lower()) == ("u", "i")


def _is_drug_target(source: str, target: str) -> bool:
    return kind_of(source).name in words.DRUGS and vocabulary.tokens(target)[:1] == ["target"]


def verdict(source: str, target: str) -> Verdict:
    """Whether two headers name one kind of node, two kinds, either of those, or say nothing."""
    if is_user_item(source, target):
        return "either"
    first, second = kind_of(source), kind_of(target)
    if first.family and second.family and first.family != second.family:
        names, nouns = (first.name, second.name), {first.noun, second.noun}
        may_be_one = (nouns & words.PARTIES and nouns & words.BODIES) or nouns - {*names}
        return "two unless shared" if may_be_one else "two"
    if not first.name or not second.name or vocabulary.node_pairs([source, target]):
        return "two" if _is_drug_target(source, target) else "unsaid"
    if _is_relative(first.name, second.name) or _is_relative(second.name, first.name):
        return "one"
    if vocabulary.is_quantity(target) and not (second.family or second.is_id):
        return "unsaid"
    is_said = first.family or second.family or (first.is_id and second.is_id)
    if is_said:
        return "either"
    return "unknown" if min(len(first.name), len(second.name)) > 1 else "unsaid"


def _is_relative(one: str, other: str) -> bool:
    """As ``coauthor`` is of ``author``, ``friend`` of ``user``, or one ``station`` of another."""
    own, others = one.split(), other.split()
    is_passive = own[-1].endswith(("ed", "ee")) or own[-1] == "by"
    is_passive &= own[-1] not in words.USES
    if words.RELATIVES.intersection(own) or {*own} & {*others} or is_passive:
        return one not in words.FAMILIES or one in others
    if {one, other} in words.OPPOSITES:
        return True
    # Such as PULocation and DOLocation.
    return (len(other) > 3 and other in one) or (len(one) > 6 and one[-6:] == other[-6:])


def _is_partner(header: str, kind: str) -> bool:
    """Unlike ``user age`` or ``product parent``, ``friend`` and ``coauthor`` name another node."""
    *others, last = header.split()
    is_of_a_thing = any(word in words.THINGS and word != kind for word in others)
    return last.endswith(kind) or (last in words.RELATIVES and not is_of_a_thing)


def side_names(source: str, target: str) -> tuple[str, str]:
    """What to call the two sides under these headers."""
    if is_user_item(source, target):
        return "user", "item"
    first, second = (
        kind.noun if kind.family else kind.name for kind in (kind_of(source), kind_of(target))
    )
    if _is_drug_target(source, target):
        return first, second or "target"
    if second in words.AGENTS and _is_group_key(source):
        first = group_name(second)
    if first in words.AGENTS and _is_group_key(target):
        second = group_name(first)
    is_telling = first != second and all(2 < len(name) <= 30 for name in (first, second))
    return (
        (first, second) if is_telling and not vocabulary.node_pairs([source, target]) else UNNAMED
    )


def group_name(member: str) -> str:
    return {"author": "paper", "inventor": "patent", "actor": "film"}.get(member, "group")


def _is_group_key(header: str) -> bool:
    return vocabulary.plain(header) in words.GROUP_KEYS


def group_keys(header: Sequence[str]) -> list[int]:
    """The columns that may tell one group from another, such as ``DOI``. The surest come first."""
    names = list(map(vocabulary.plain, header))
    return [names.index(word) for word in words.GROUP_KEYS if word in names]


def _columns_of(kinds: Sequence[Kind], names: Collection[str]) -> list[int]:
    found = [column for column, kind in enumerate(kinds) if kind.name in names]
    # Of user_id and user_name, the id is the surer.
    ids = {kinds[column].name for column in found if kinds[column].is_id}
    return [column for column in found if kinds[column].is_id or kinds[column].name not in ids]


def node_pairs(header: Sequence[str]) -> list[tuple[int, int]]:
    """The likeliest columns of two kinds, with those who act first. Several pairs mean a tie."""
    if vocabulary.node_pairs(header) or any(name.lower() in ("target", "to") for name in header):
        return []
    if pairs := [(at, at + 1) for at, both in enumerate(pairwise(header)) if is_user_item(*both)]:
        return pairs
    if (authors := author_lists(header)) is not None:
        return [(authors, group_keys(header)[0])]
    kinds = list(map(kind_of, header))
    agents, things, traits = (
        _columns_of(kinds, names) for names in (words.AGENTS, words.THINGS, words.TRAITS)
    )
    things = [column for column in things if header[column].lower() != "event"] or things
    unknown = [
        at
        for at, kind in enumerate(kinds)
        if kind.name and kind.name not in words.FAMILIES
        if not vocabulary.is_value_header(header[at])
    ]
    # Beside user and mentioned, a tweet is only where their link was seen.
    if any(_is_partner(kinds[a].name, kinds[b].name) for a in unknown for b in agents or things):
        return []
    if not agents:
        both = things if len(things) > 1 else sorted(things + traits)
        # After exporter and importer, a product and its brand describe their link.
        if not things or sum(at < both[0] for at in unknown) >= 2:
            return []
        return [(both[0], other) for other in both[1:]]
    if not things and kinds[agents[0]].is_plural:
        things = group_keys(header)[:1]
    if not things and len(agents) > 1:
        return [(agents[0], other) for other in agents[1:]]
    return [(agent, thing) for agent in agents for thing in things or traits]


def author_lists(header: Sequence[str]) -> int | None:
    """The column of authors in a bibliography, whose editors, ISBNs and links are no nodes."""
    kinds = list(map(kind_of, header))
    lists = [at for at in _columns_of(kinds, ["author"]) if kinds[at].is_plural]
    keys = group_keys(header)
    names_papers = any(
        kind.name in words.PAPERS - {"isbn", "url", "page"} and not kind.is_plural
        for at, kind in enumerate(kinds)
        if at not in keys and (kind.is_id or at < 2)
    )
    return lists[0] if lists and keys and not names_papers else None


def members_column(header: Sequence[str]) -> int | None:
    """The one column that lists people, such as ``authors``."""
    kinds = list(map(kind_of, header))
    found = [at for at in _columns_of(kinds, words.AGENTS) if kinds[at].is_plural]
    return found[0] if len(found) == 1 else None


def _is_known(header: str) -> bool:
    kind = kind_of(header)
    is_key = kind.is_id or header.lower() in ("u", "i") or _is_group_key(header)
    return is_key or kind.name in words.FAMILIES or vocabulary.is_value_header(header)


def recogniser(columns: Iterable[str | int]) -> Callable[[Sequence[str]], bool]:
    """Accepts an edge list's usual headers, and any that has all the columns that a user named."""
    named = {str(each).lower() for each in columns if not str(each).isdecimal()}

    def known(cells: Sequence[str]) -> bool:
        is_named = bool(named) and len(cells) > 1 and named <= {c.strip().lower() for c in cells}
        if is_named or vocabulary.is_header(cells):
            return True
        if not vocabulary.could_be_header(cells) or not node_pairs(cells):
            return False
        # A row of data may say that its nodes are a drug and a gene.
        return 2 * sum(map(_is_known, cells)) > len(cells) or author_lists(cells) is not None

    return known
