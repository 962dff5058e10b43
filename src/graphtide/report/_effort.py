"""How much a report simulates and searches: less than the commands do, which a reader can run."""

from typing import Any

import numpy as np

_LINKS_IN_ALL_TWINS, _FEWEST_TWINS, _MOST_TWINS = 1_200_000, 4, 20
_LINKS_IN_ALL_FUTURES, _FEWEST_FUTURES, _MOST_FUTURES = 1_500_000, 40, 400
_FURTHEST = 10_000
"""In links, where the usual fifth of the history would be more."""
_CLIQUE_WORK_A_LINK, _CLIQUE_WORK = 5000, (100_000_000, 1_000_000_000)


def clique_work(links: int) -> int:
    return int(np.clip(_CLIQUE_WORK_A_LINK * links, *_CLIQUE_WORK))


def twin_count(links: int) -> int:
    return int(np.clip(_LINKS_IN_ALL_TWINS // links, _FEWEST_TWINS, _MOST_TWINS))


def forecast_settings(links: int) -> dict[str, Any]:
    runs = int(np.clip(_LINKS_IN_ALL_FUTURES // links, _FEWEST_FUTURES, _MOST_FUTURES))
    return {"runs": runs, "horizon": _FURTHEST if links > 5 * _FURTHEST else None}
