"""Reading REPETITA's topologies and demands (Gay, Schaus and Vissicchio, 2017).

A section has a title with its count of rows, a header, and rows that name nodes by position.
"""

import re

from graphtide.io.formats.graphs.document import Document, Item
from graphtide.io.wording import quoted

FORMAT = "REPETITA"
_TITLE = re.compile(r"(?i)(NODES|EDGES|DEMANDS)(?: (\d{1,12}))?")
_COLUMNS = {
    "NODES": "label x y",
    "EDGES": "label src dest weight bw",
    "DEMANDS": "label src dest bw",
}
Row = tuple[tuple[str, ...], int]


def parse(text: str, name: str) -> Document:
    document = Document(name, FORMAT, directed=True)
    sections = _sections(text, document)
    for position, (words, line) in enumerate(sections.get("NODES", ())):
        *label, x, y = words
        # A node of unknown place is written at 0, 0, or at NaN.
        written = () if "nan" in (x.lower(), y.lower()) else (x, y)
        x_y = [document.amount("coordinate", each, line, signed=True) for each in written]
        place = dict(zip("xy", x_y, strict=True)) if any(x_y) else {}
        document.nodes.append(Item((str(position),), {"label": " ".join(label), **place}, line))
    for words, line in sections.get("EDGES", ()):
        named = zip(("weight", "capacity"), words[3:], strict=False)
        values = {key: document.amount(key, word, line) for key, word in named}
        document.links.append(Item(words[1:3], values, line))
    for words, line in sections.get("DEMANDS", ()):
        volume = document.amount("demand", words[3], line)
        document.demands.append((words[1], words[2], volume, line))
    if "NODES" not in sections:
        ids = dict.fromkeys(end for demand in document.demands for end in demand[:2])
        document.nodes = [Item((each,), {}, 1) for each in ids]
    elif "EDGES" not in sections:
        raise document.error("it has no EDGES", "Fetch it again.")
    document.place_on_earth()
    return document


def _sections(text: str, document: Document) -> dict[str, list[Row]]:
    sections: dict[str, list[Row]] = {}
    stated, title, width = {}, "", 0
    for line, written in enumerate(text.split("\n"), 1):
        if not (words := tuple(written.split())) or words[0].startswith("#"):
            continue
        if len(words) <= 2 and (found := _TITLE.fullmatch(" ".join(words))):
            if (title := found[1].upper()) in sections:
                raise document.error(f"it has {title} twice", "Give one a file.", line)
            sections[title], stated[title], width = [], (found[2], line), 0
        elif not width:
            layout = _COLUMNS.get(title, "NODES")
            if not title or not " ".join(words).lower().startswith(layout):
                cause = f"{quoted(written.strip())} is not the header"
                raise document.error(cause, f"Begin it with {layout}.", line)
            width = len(words)
        elif len(words) == width or (title == "NODES" and len(words) > width == 3):
            sections[title].append((words, line))
        else:
            cause = f"a row has {len(words):,} cells, and its header {width:,}"
            raise document.error(cause, "Correct it.", line)
    for title, (count, line) in stated.items():
        if count is not None and int(count) != len(sections[title]):
            cause = f"it announces {int(count):,} {title} and has {len(sections[title]):,}"
            raise document.error(cause, "Correct the count, or fetch it again.", line)
    return sections
