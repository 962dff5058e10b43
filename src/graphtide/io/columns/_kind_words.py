"""The words that headers use for kinds of node, each in the singular."""

from graphtide.io.columns.vocabulary import word_set

PARTIES = word_set("customer client buyer seller vendor visitor guest owner investor donor member")
"""Parts that a firm, a team or a country may play, as well as a person."""
AGENTS = PARTIES | word_set(
    "user consumer shopper viewer listener reader reviewer author editor writer actor director "
    "student teacher person individual player voter legislator senator developer contributor "
    "committer employee worker patient doctor physician inventor participant attendee researcher "
    "scientist account subscriber learner applicant passenger tourist woman man"
)
"""Those who act. Two of these may be the same people in two parts."""
_FIRMS = word_set("company firm organisation organization org institution employer startup board")
BODIES = _FIRMS | word_set("country host team club")
"""Things that may themselves be one of the ``PARTIES``."""
PAPERS = word_set("page article paper publication document doc book isbn work preprint url")
DRUGS = word_set("drug compound chemical medication")
_THINGS = [
    *(_FIRMS, PAPERS, DRUGS),
    word_set("item product good sku asin stock"),
    word_set("movie film video show anime episode"),
    word_set("song track album recording"),
    word_set("post thread comment question answer tweet story"),
    word_set("repo repository project package"),
    word_set(
        "place location venue business restaurant hotel store shop merchant poi spot hospital"
    ),
    word_set("group team club committee community forum subreddit channel party meeting event"),
    word_set("gene protein"),
    word_set("disease diagnosis symptom"),
    word_set("pollinator parasite"),
    *map(word_set, word_set("artist game course bill patent job ad app file recipe playlist")),
    *map(word_set, word_set("plant host")),
]
TRAITS = word_set(
    "tag hashtag keyword word term topic genre category skill journal brand order country session "
    "invoice basket"
)
"""Nodes only where no other thing is named, as they often describe one."""
FAMILIES = {word: words for words in (AGENTS, *_THINGS, *map(word_set, TRAITS)) for word in words}
"""For each known word, those that may be another part of the same kind."""
THINGS = FAMILIES.keys() - AGENTS - TRAITS
RELATIVES = word_set(
    "friend follower followee contact neighbour neighbor partner peer mentor mentee manager boss "
    "supervisor advisor adviser parent child spouse colleague collaborator opponent rival winner "
    "loser reference ref citation link reply mention prey predator bait pre regulator tf "
    "dependency alter other next previous prev referrer referer trustee trustor recipient home "
    "away receiver sender counterparty counterpart beneficiary competitor subsidiary father mother "
    "sibling inviter synonym sequel substrate reactant similar related also mentioned "
    "cited followed retweeted replied following follows knows cites requires imports depends "
    "reports"
)
"""Words for a node of the same kind as the other end."""
OPPOSITES = [
    *map(word_set, ("white black", "in out", "input output", "old new", "upstream downstream")),
    *map(word_set, ("first second", "debit credit", "consumer resource", "who whom")),
    *map(
        word_set, ("start end", "begin end", "left right", "attacker victim", "attacker defender")
    ),
]
"""Words for the two ends of a link between nodes of one kind."""
USES = word_set("purchased ordered watched viewed rated liked visited played clicked reviewed")
"""What is done to a thing, unlike ``blocked`` or ``called``."""
SPELLINGS = {"uid": "user", "iid": "item", "cust": "customer", "prod": "product", "cast": "actors"}
SPELLINGS |= {"au": "authors", "authorships author": "authors"}
"""Short and odd ones, with those of Web of Science and OpenAlex."""
GROUP_KEYS = ("eid", "ut", "id", "key", "doi", "pmid", "title", "ti", "article title", "name")
"""Headers of what tells one paper, or other group, from another. The surest come first."""
