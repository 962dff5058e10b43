"""From partitioned rows in any order to each pair's first link, in stretches of time.

Each step is a round of tasks that pass their rows on through the scratch folder: names are numbered
in buckets by hash, and pairs are told from their repeats in buckets by hash. No task sees more than
a share of the rows, and each gives the same files if it runs twice.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphtide.core.arrays import Ints, Times
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.executors import Pool
from graphtide.core.ordering import stable_order
from graphtide.growth.data.protocol import NO_LINK
from graphtide.growth.distributed._array_store import ArrayStore
from graphtide.io.networks.partitions import ChunkAccount, Partitions, RowChunk
from graphtide.network import Clock, Origin
from graphtide.network.pairs import first_appearances, pair_keys
from graphtide.numerics.splitmix import GOLDEN

MAX_NODES = 2**31 - 3
_TIME_MARKS = 1000


@dataclass(frozen=True)
class Sorted:
    """``pieces`` hold ``source``, ``target``, ``time`` and ``is_new_pair``, in order of time."""

    pieces: list[ArrayStore]
    names: ArrayStore
    first_name: Ints
    """The number of the first node of each bucket, and then the count of nodes."""
    clock: Clock
    directed: bool
    origin: Origin
    self_loops: int
    repeats: int

    def labels_of(self, names: Ints) -> list[str]:
        buckets = np.searchsorted(self.first_name, names, side="right") - 1
        found = np.empty(len(names), object)
        for bucket in np.unique(buckets):
            own = names[buckets == bucket] - self.first_name[bucket]
            found[buckets == bucket] = _names(self.names / bucket, "all").gather(own).to_list()
        return found.tolist()


@dataclass(frozen=True)
class _Read:
    account: ChunkAccount
    self_loops: int
    repeats: int
    names: Ints
    """How many went to each bucket."""
    marks: Times
    """Evenly spaced among its links' times."""
    links: int
    hash_of_a_word: int


def sort(partitions: Partitions, scratch: ArrayStore, pool: Pool, count: int) -> Sorted:
    """``count`` is that of the buckets, and the most pieces."""
    chunks, buckets = partitions.chunks(-(-partitions.rows // count)), range(count)

    def each(task: Any, items: Iterable[Any], title: str) -> list[Any]:
        return pool.run(task, [((), item) for item in items], title)

    stages = [scratch / name for name in ("read", "names", "pairs", "firsts", "pieces")]
    for stage in stages:
        stage.put(probe=np.zeros(1))
    read, names, pairs, firsts, pieces = stages
    found: list[_Read] = each(partial(_read, read, count), enumerate(chunks), "Reading")
    if again := partitions.without_strays(chunks, [one.account for one in found]):
        cut = each(partial(_read, read, count), again.items(), "Setting stray times aside")
        for place, one in zip(again, cut, strict=True):
            found[place] = one
    clock, directed, origin = partitions.joined([one.account for one in found])
    if len({one.hash_of_a_word for one in found}) > 1:
        raise InputError("the workers hash names differently", hint="Give all the same polars.")
    if not any(one.links for one in found):
        raise UnsuitableError(NO_LINK)

    sizes = each(partial(_number, read, names, len(chunks)), buckets, "Numbering the nodes")
    first_name = np.cumsum([0, *sizes])
    if first_name[-1] > MAX_NODES:
        cause = f"it has over {MAX_NODES:,} nodes"
        raise InputError(cause, hint="Read a part of it.", file=partitions.name)
    places = np.cumsum([np.zeros(count, np.int64), *(one.names for one in found)], axis=0)
    kind = np.result_type(*(one.marks for one in found))
    route = partial(_route, read, names, pairs, first_name, kind)
    each(route, enumerate(pairwise(places)), "Gathering each pair's rows")
    read.clear()

    edges = _time_edges(found, count)
    keep = partial(_keep_firsts, pairs, firsts, len(chunks), directed, edges)
    repeats = sum(each(keep, buckets, "Setting repeats aside"))
    pairs.clear()
    links = each(partial(_order, firsts, pieces, count), range(len(edges) + 1), "Sorting by time")
    firsts.clear()
    return Sorted(
        [pieces / piece for piece, size in enumerate(links) if size],
        names,
        first_name,
        clock,
        directed,
        origin,
        sum(one.self_loops for one in found),
        repeats + sum(one.repeats for one in found),
    )


def _read(out: ArrayStore, buckets: int, job: tuple[int, RowChunk]) -> _Read:
    place, chunk = job
    if "probe" not in out:
        raise InputError(
            f"a worker cannot reach the scratch folder {out.folder.parent.parent}",
            hint=phrase("Give {scratch} a folder that every worker shares."),
        )
    net, account = chunk.read()
    links, store = net.links(), out / place
    bucket = (net.labels.hash() % buckets).cast(pl.Int64).to_numpy()
    order, starts = _grouped(bucket, buckets)
    store.put(source=links.source, target=links.target, time=links.time)
    store.put(order=order.astype(np.int32))
    for each, (first, stop) in enumerate(pairwise(starts)):
        _put_names(store, str(each), net.labels.gather(order[first:stop]))
    size = len(links.time)
    marks = links.time[np.linspace(0, size - 1, min(size, _TIME_MARKS)).astype(np.int64)]
    probe = pl.Series(["graphtide"]).hash()[0]
    return _Read(account, links.self_loops, links.repeats, np.diff(starts), marks, size, probe)


def _put_names(store: ArrayStore, name: str, labels: pl.Series) -> None:
    with store.writing(f"{name}.arrow") as file:
        labels.to_frame("name").write_ipc(file, compression="lz4")


def _names(store: ArrayStore, name: str) -> pl.Series:
    return pl.read_ipc((store.folder / f"{name}.arrow").read_bytes()).to_series()


def _number(read: ArrayStore, out: ArrayStore, chunks: int, bucket: int) -> int:
    """Numbers a bucket's names in the order in which the chunks list them."""
    names = pl.concat([_names(read / chunk, str(bucket)) for chunk in range(chunks)])
    rows = names.to_frame().with_row_index()
    first = rows.select(pl.col("index").min().over("name")).to_series().to_numpy()
    is_first = first == np.arange(len(first))
    (out / bucket).put(number=(np.cumsum(is_first, dtype=np.int32) - np.int32(1))[first])
    _put_names(out / bucket, "all", names.filter(is_first))
    return int(is_first.sum())


def _route(
    read: ArrayStore,
    names: ArrayStore,
    out: ArrayStore,
    first_name: Ints,
    kind: np.dtype[Any],
    job: tuple[int, tuple[Ints, Ints]],
) -> None:
    chunk, (firsts, stops) = job
    store, buckets = read / chunk, len(firsts)
    number = np.empty(len(store["order"]), np.int32)
    number[store["order"]] = np.concatenate(
        [
            (names / bucket)["number"][firsts[bucket] : stops[bucket]] + first_name[bucket]
            for bucket in range(buckets)
        ]
    )
    source, target = number[store["source"]], number[store["target"]]
    # Both directions of a pair meet in one bucket.
    mixed = pair_keys(source, target, False).view(np.uint64) * GOLDEN >> np.uint64(32)
    order, starts = _grouped((mixed * np.uint64(buckets) >> np.uint64(32)).view(np.int64), buckets)
    time = store["time"][order].astype(kind)
    (out / chunk).put(source=source[order], target=target[order], time=time, starts=starts)


def _keep_firsts(
    pairs: ArrayStore, out: ArrayStore, chunks: int, directed: bool, edges: Times, bucket: int
) -> int:
    source, target, time = _in_time(pairs, chunks, bucket, ("source", "target", "time"))
    kept = first_appearances(source, target, directed)
    source, target, time = source[kept], target[kept], time[kept]
    is_new = first_appearances(source, target, False) if directed else np.ones(len(time), np.bool_)
    starts = np.array([0, *np.searchsorted(time, edges), len(time)])
    (out / bucket).put(source=source, target=target, time=time, is_new_pair=is_new, starts=starts)
    return len(kept) - len(time)


def _order(firsts: ArrayStore, out: ArrayStore, buckets: int, piece: int) -> int:
    names = "source", "target", "is_new_pair", "time"
    columns = _in_time(firsts, buckets, piece, names)
    (out / piece).put(**dict(zip(names, columns, strict=True)))
    return len(columns[0])


def _in_time(
    stage: ArrayStore, senders: int, group: int, names: Sequence[str]
) -> list[NDArray[Any]]:
    """One group's rows from every sender, sorted stably by the last column."""
    stores = [stage / sender for sender in range(senders)]
    rows = [slice(*store["starts"][group : group + 2]) for store in stores]
    columns = [
        np.concatenate([store[name][own] for store, own in zip(stores, rows, strict=True)])
        for name in names
    ]
    order = stable_order(columns[-1])
    return [column[order] for column in columns]


def _grouped(group: Ints, groups: int) -> tuple[Ints, Ints]:
    """The order that brings each group together, and where each then starts."""
    return stable_order(group), np.cumsum([0, *np.bincount(group, minlength=groups)])


def _time_edges(found: Sequence[_Read], pieces: int) -> Times:
    """The first time of each piece but the first, such that they hold about as many links."""
    marks = np.concatenate([one.marks for one in found])
    weights = np.concatenate([np.full(len(o.marks), o.links / max(len(o.marks), 1)) for o in found])
    order = np.argsort(marks, kind="stable")
    reached = np.cumsum(weights[order])
    targets = np.linspace(0, reached[-1], pieces + 1)[1:-1]
    return np.unique(marks[order][np.searchsorted(reached, targets)])
