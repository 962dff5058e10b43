"""Telling graph files from tables, and reading them as a network."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import polars as pl

from graphtide.core import sources
from graphtide.core.errors import InputError, Keyword, phrase
from graphtide.core.sources import Content, Limit, Preview
from graphtide.io import limits
from graphtide.io.columns.times import read_times
from graphtide.io.formats import signatures, snapshots
from graphtide.io.formats.file_times import FileTimes, as_date, file_times, stored_times
from graphtide.io.formats.graphs import (
    _gexf,
    _gexf_times,
    _gml,
    _graphml,
    _matrix_market,
    _pajek,
    _repetita,
    _sndlib,
)
from graphtide.io.formats.graphs.document import Document, Period, Span
from graphtide.io.formats.snapshots import Snapshot
from graphtide.io.options import TableOptions
from graphtide.io.table import Table, first_true
from graphtide.io.text import content, markup
from graphtide.io.text.declarations import MATRIX_MARKET
from graphtide.io.wording import name_of_all
from graphtide.network import Clock, Network

_XML_ROOT = re.compile(r"<(?:!DOCTYPE\s+)?(?:\w{1,40}:)?(graphml|gexf)[\s>\[/]")
_SNDLIB_ROOT = re.compile(r"<(?:\w{1,40}:)?network[\s>]|<!DOCTYPE\s+network\b")
_COMMENTS = r"(?:\s++|#[^\r\n]*+)*+"
_STARTS = {
    "gml": re.compile(
        r'(?:\s++|#[^\n]*+|(?!graph\b)[A-Za-z]++[ \t]++(?:"[^"]*+"|[\d.]++))*+graph\s*+\['
    ),
    "mtx": MATRIX_MARKET,
    "pajek": re.compile(r"(?i)(?:\s++|(?:%|/\*)[^\r\n]*+)*+\*(?:network\s|vertices\s++\d)"),
    "sndlib": re.compile(
        rf"(?i){_COMMENTS}(?:\?SNDlib native|(?:META|NODES)[ \t]*+\([ \t]*+[\r\n])"
    ),
    "repetita": re.compile(
        rf"(?i){_COMMENTS}(?:NODES|DEMANDS)[ \t]*+\d*+[ \t]*+[\r\n]{_COMMENTS}label\s++(?:x|src)\s"
    ),
}
_FROM_TEXT = {
    "gml": _gml.parse,
    "pajek": _pajek.parse,
    "sndlib": _sndlib.parse_native,
    "repetita": _repetita.parse,
}
REPETITA = _repetita.FORMAT
BACKBONE_FORMATS = (_sndlib.XML, _sndlib.NATIVE, REPETITA)
_DATE_KEYS = ("networkdate", "date", "timestamp", "time", "dateyear", "year")


def _format(data: bytes) -> str | None:
    head = sources.glimpse(data)
    if head.startswith("<") and (root := _XML_ROOT.search(head)):
        return root[1]
    if head.startswith("<") and _SNDLIB_ROOT.search(head):
        return "sndlib xml"
    return next((kind for kind, start in _STARTS.items() if start.match(head)), None)


def is_graph_file(data: bytes) -> bool:
    return _format(data) is not None


def edges_limit(preview: Preview) -> Limit:
    """The limit of a graph file, or else of a table."""
    if (kind := _format(preview.head)) is None:
        return signatures.table_limit(preview)
    return limits.TEXT_TABLE if kind == "mtx" else limits.GRAPH_FILE


def mixed_files(name: str) -> InputError:
    cause = "graph files and tables do not make one history"
    return InputError(cause, hint="Name only the one kind, as by a pattern.", file=name)


class _Wanted(NamedTuple):
    roles: dict[str, Any]
    directed: bool | None
    two_mode: bool | None
    options: TableOptions


@dataclass(frozen=True)
class GraphFiles:
    files: list[Any]
    """Paths or contents."""
    notes: tuple[str, ...] = ()
    document: Document | None = None
    """The one file, if it is parsed already."""

    def parsed(self, encoding: str | None) -> "GraphFiles":
        """With the ``document`` of the one file, unless that is a matrix or dynamic GEXF."""
        file = next(self._loaded())
        if _format(file.data) == "mtx":
            return self
        document, dynamic = _parse(file, encoding)
        return replace(self, document=document if dynamic is None else None)

    def _loaded(self) -> Iterator[Content]:
        for place, source in enumerate(self.files):
            # They are kept, as a stream may be looked at again.
            self.files[place] = file = sources.load(source, edges_limit)
            if not is_graph_file(file.data):
                raise mixed_files(file.name)
            yield replace(file)

    def mention(self, word: str) -> bool:
        """Whether a lower-case ASCII word is anywhere in the files, which spares parsing them."""
        texts = (each.data for each in self._loaded() if _format(each.data) != "mtx")
        return any(word.encode() in text.replace(b"\0", b"").lower() for text in texts)

    def network(
        self,
        roles: dict[str, Any],
        directed: bool | None,
        two_mode: bool | None,
        times: str | Sequence[Any] | None,
        options: TableOptions,
    ) -> Network:
        _refuse_roles(roles, "source", "target", "duration", "action")
        wanted = _Wanted(roles, directed, two_mode, options)
        if len(self.files) > 1 or times is not None:
            net = self._sequence(wanted, times)
        else:
            net = _alone(next(self._loaded()), wanted, self.document)
        return replace(net, origin=net.origin and net.origin.with_notes(*self.notes))

    def _sequence(self, wanted: _Wanted, given: str | Sequence[Any] | None) -> Network:
        nets, periods = zip(*(_snapshot(file, wanted) for file in self._loaded()), strict=True)
        names = [each.name for each in self.files]
        times = file_times(names, given, wanted.options, [p and p.start for p in periods])
        order = np.argsort(times.stored, kind="stable").tolist()
        found = []
        for at, following in zip(order, [*order[1:], None], strict=True):
            found.append(Snapshot(times.stored[at], nets[at]))
            end = _end_of(periods[at], times, names[at], wanted.options)
            if end is not None and end < times.stored[at]:
                raise InputError("it ends before it starts", hint="Swap the two.", file=names[at])
            if end is not None and (following is None or end < times.stored[following]):
                found.append(Snapshot(end, None))
        return snapshots.history(found, times, name_of_all(names))


def _refuse_roles(roles: dict[str, Any], *unknown: str) -> None:
    for role in unknown:
        if roles[role] not in (None, False):
            hint = phrase("Leave out {}.", Keyword(role))
            raise InputError(f"this graph file has no {role} column", hint=hint)


def _end_of(period: Period | None, times: FileTimes, name: str, options: TableOptions) -> Any:
    if period is None or period.end is None or times.source != "their own dates":
        return None
    stored, _ = stored_times(dict.fromkeys((period.start, period.end), 0), name, options)
    return stored[period.end] + period.step


def _matrix(file: Content, wanted: _Wanted) -> Network:
    roles = wanted.roles | {"weight": None} if str(wanted.roles["weight"]) == "3" else wanted.roles
    _refuse_roles(roles, "time", "end", "weight")
    data = content.to_text(file, wanted.options.encoding).data
    return _matrix_market.network(data, file.name, wanted.directed, wanted.two_mode)


def _parse(file: Content, encoding: str | None) -> tuple[Document, Element | None]:
    """Also the graph of dynamic GEXF, whose times are yet to be read."""
    name, kind = file.name, _format(file.data)
    if kind in _FROM_TEXT:
        return _FROM_TEXT[kind](content.to_text(file, encoding).data.decode(), name), None
    root = markup.parse(file.data, name, "utf-8" if file.decoded else encoding)
    if kind == "sndlib xml":
        return _sndlib.parse_xml(root, name), None
    if kind == "graphml":
        return _graphml.parse(root, name), None
    graph = markup.only_graph(root, name)
    return _gexf.parse(root, name), graph if _gexf_times.is_dynamic(graph) else None


def _has_spans(document: Document) -> bool:
    return any(item.spans is not None for item in (*document.nodes, *document.links))


def _network(
    document: Document, wanted: _Wanted, clock: Clock, columns: dict[str, str], *account: str
) -> Network:
    return document.network(
        directed=wanted.directed,
        two_mode=wanted.two_mode,
        clock=clock,
        columns=columns,
        account=account,
    )


def _set_spans(document: Document, weight: str | None, start: Any, end: Any) -> None:
    """Weigh each link, and give it this span unless it has its own."""
    for place, link in enumerate(document.links):
        value = document.number(link.values.get(weight or ""), link.line)
        spans: list[Span] = [(low, high, value) for low, high, _ in link.spans or [(start, end, 0)]]
        document.links[place] = link._replace(spans=spans)


def _snapshot(file: Content, wanted: _Wanted) -> tuple[Network, Period | None]:
    if _format(file.data) == "mtx":
        return _matrix(file, wanted), None
    document, dynamic = _parse(file, wanted.options.encoding)
    if dynamic is not None or _has_spans(document):
        raise document.error("it is a history, not a snapshot", "Read it alone.")
    document.link_by_demands()
    for node in document.nodes:
        if "weight" in node.values:
            node.values["weight"] = document.number(node.values["weight"], node.line)
    _set_spans(document, document.attribute(wanted.roles["weight"], "weight"), 0, 0)
    values = {key.lower(): str(value) for key, value in document.values.items()}
    date = next((Period(as_date(values[key])) for key in _DATE_KEYS if key in values), None)
    return _network(document, wanted, Clock(), {}), document.period or date


def _alone(file: Content, wanted: _Wanted, parsed: Document | None) -> Network:
    if _format(file.data) == "mtx":
        return _matrix(file, wanted)
    document, dynamic = (parsed, None) if parsed else _parse(file, wanted.options.encoding)
    document.link_by_demands()
    roles = wanted.roles
    weight = document.attribute(roles["weight"], "weight")
    taken = {"weight": weight} if weight else {}
    if dynamic is not None:
        clock = _gexf_times.add_times(dynamic, document, weight or "", wanted.options)
        return _network(document, wanted, clock, {}, "It is dynamic GEXF.")
    if _has_spans(document):
        spans = (span for item in (*document.nodes, *document.links) for span in item.spans or ())
        _set_spans(document, weight, min(span[0] for span in spans), None)
        return _network(document, wanted, Clock(), taken, f"It is {document.format}, with times.")
    if time := document.attribute(roles["time"], "time", "timestamp", "start"):
        end = document.attribute(roles["end"], "end")
        clock = _time_by_attributes(document, time, end, weight, wanted.options)
        taken = {"time": time} | ({"end": end} if end else {}) | taken
        return _network(document, wanted, clock, taken, f"It is {document.format}.")
    start, stop, clock, account = 0, 0, Clock(), "without times: one snapshot, at time 0"
    if period := document.period:
        bounds = dict.fromkeys((period.start, period.end or period.start), 0)
        stored, clock = stored_times(bounds, document.name, wanted.options)
        start, stop = stored[period.start], stored[period.end or period.start] + period.step
        account = f"with one time: a snapshot, at {clock.show(start)}"
    _set_spans(document, weight, start, stop)
    return _network(document, wanted, clock, taken, f"It is {document.format} {account}.")


def _text(value: Any) -> str | None:
    return None if value is None else str(value).strip() or None


def _time_by_attributes(
    document: Document, time: str, end: str | None, weight: str | None, options: TableOptions
) -> Clock:
    links, keys = document.links, (time, end) if end else (time,)
    frame = pl.DataFrame(
        {str(at): [_text(link.values.get(key)) for link in links] for at, key in enumerate(keys)}
    ).cast(pl.String)
    if (row := first_true(frame["0"].is_null())) is not None:
        hint = phrase("Give it one, or use {time:False}.")
        raise document.error(f"a link has no {time}", hint, links[row].line)
    lines = pl.Series([link.line for link in links])
    table = Table(document.name, frame, lines, keys, options=options)
    columns, clock, _ = read_times(table, 0, end=1 if end else None)
    for place, (link, start, stop) in enumerate(zip(links, columns[0], columns[-1], strict=True)):
        if stop is not None and stop < start:
            raise document.error("a link ends before it begins", "Correct it.", link.line)
        value = document.number(link.values.get(weight or ""), link.line)
        links[place] = link._replace(spans=[(start, stop, value)])
    return clock
