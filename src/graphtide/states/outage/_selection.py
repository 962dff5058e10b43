"""The subnets that were asked for, and the others that decide whether they were dark."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import polars as pl

from graphtide.core.checks import check_value
from graphtide.states.outage._prefixes import Nesting, key_of
from graphtide.states.outage._updates import Prefix, prefix_of


class Blocks:
    """Blocks of addresses, and subnets that go by a name."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = set(names)
        blocks = [prefix for name in self.names if (prefix := prefix_of(name))]
        self._own = {key_of(block, block.prefixlen) for block in blocks}
        self._lengths = {key[:2] for key in self._own}
        self._wider = {key_of(block, bits) for block in blocks for bits in range(block.prefixlen)}
        self.overlap = lru_cache(maxsize=2**17)(self._overlap)

    def hold(self, name: str) -> bool:
        prefix = prefix_of(name)
        return name in self.names if prefix is None else self._hold(prefix)

    def _hold(self, prefix: Prefix) -> bool:
        return any(
            key_of(prefix, length) in self._own
            for version, length in self._lengths
            if version == prefix.version and length <= prefix.prefixlen
        )

    def _overlap(self, name: str) -> bool:
        if (prefix := prefix_of(name)) is None:
            return name in self.names
        return key_of(prefix, prefix.prefixlen) in self._wider or self._hold(prefix)

    def kept(self, batch: pl.DataFrame) -> pl.DataFrame:
        """The rows of subnets in or around the blocks, and those of no subnet."""
        subnet = pl.col("subnet")
        near = [name for name in batch["subnet"].drop_nulls().unique() if self.overlap(name)]
        return batch.filter(subnet.is_null() | subnet.is_in(near))

    def chosen(self, known: list[str]) -> set[str]:
        """The subnets in the blocks, and for each block the narrowest that holds all of it."""
        nesting = Nesting(known)
        holders = {holder for name in self.names if (holder := next(nesting.around(name), None))}
        return holders | set(filter(self.hold, known))


def prefixes_asked(given: Any) -> list[str]:
    words = _words(given)
    for word in words:
        check_value("prefixes", word, prefix_of(word) is not None, "a prefix such as 192.0.2.0/24")
    return [str(prefix_of(word)) for word in words]


def origins_asked(given: Any) -> list[int]:
    numbers = []
    for word in _words(given):
        digits = word.upper().removeprefix("AS")
        is_number = re.fullmatch("[0-9]{1,10}", digits) is not None and int(digits) < 2**32
        check_value("origins", word, is_number, "an AS number such as 64500")
        numbers.append(int(digits))
    return numbers


def _words(given: Any) -> list[str]:
    if given is None:
        return []
    # A network of ipaddress would iterate over its hosts.
    is_one = isinstance(given, str | Prefix) or not isinstance(given, Iterable)
    return [
        word.strip() for each in ([given] if is_one else given) for word in str(each).split(",")
    ]
