"""Every reader, with a way to make a random file of its format and the value that it holds."""

import bz2
import gzip
import io
import json
import lzma
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import networkx as nx
import numpy as np
import polars as pl
import scipy.io
import scipy.sparse
import xlsxwriter
from xopen import xopen

import graphtide as gt
from graphtide.changes._monitor import RATE
from graphtide.changes.stream._checkpoints import StateFile
from graphtide.failure.faults.flowgraph._toml import read_flowgraph
from graphtide.failure.faults.openpsa import read_open_psa
from graphtide.feta import _operations
from graphtide.feta.job_file import read_job
from graphtide.growth.model.formula import parse_model
from graphtide.reconstruction import Readings, Survey, read_grid
from graphtide.states import read_alarms, read_evidence, read_model, write_model
from graphtide.states.dbn.files import filter_stream
from graphtide.states.dbn.inference import OnlineFilter
from graphtide.states.outage._formats import read_updates
from graphtide.states.series._tables import read_sheet
from graphtide.wireless._positions import read_positions
from tests.reference.dbn import random_model, umbrella
from tests.states.test_outage_formats import PATH, packed, record, update

NAMES = ["ann", "007", "7", "NA", "été", "a b", "x,y", 'q"r', "=1+1", "<&>", "#tag"]


@dataclass(frozen=True)
class Format:
    ending: str
    make: Callable
    """Takes a random stream and a path, writes the file, and returns what it holds."""
    read: Callable
    is_closed: bool = True
    """Whether the format marks its end, so that a cut shows. Rows of text do not."""
    has_checksum: bool = False


def links(net):
    rows = net.to_frame().select("source", "target", "time").rows()
    return sorted((time, *sorted((source, target))) for source, target, time in rows)


def random_links(rng):
    return [(*map(str, rng.choice(NAMES, 2, replace=False)), time) for time in range(1, 9)]


def make_network(rng, path):
    rows = random_links(rng)
    gt.io.write(gt.read(pl.DataFrame(rows, ["source", "target", "time"], orient="row")), path)
    return sorted((time, *sorted(ends)) for *ends, time in rows)


def zstd(data):
    with xopen(stream := io.BytesIO(), "wb", format="zst", threads=0) as packing:
        packing.write(data)
    return stream.getvalue()


def make_packed(pack, rng, path):
    held = make_network(rng, plain := path.with_suffix(""))
    path.write_bytes(pack(plain.read_bytes()))
    return held


def make_workbook(rng, path):
    rows = random_links(rng)
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("source", "target", "time"), *rows]):
            sheet.write_row(at, 0, row)
    return sorted((time, *sorted(ends)) for *ends, time in rows)


def make_pajek(rng, path):
    rows = random_links(rng)
    names = [name.replace('"', "'") for name in NAMES]
    vertices = "".join(f'{at} "{name}" 0.1 0.2\n' for at, name in enumerate(names, 1))
    ends = [(time, NAMES.index(a), NAMES.index(b)) for a, b, time in rows]
    lines = "".join(f"{a + 1} {b + 1} 1 [{time}]\n" for time, a, b in ends)
    path.write_text(f"*Vertices {len(names)}\n{vertices}*Edges\n{lines}")
    return sorted((time, *sorted((names[a], names[b]))) for time, a, b in ends)


def make_dicts(rng, path):
    graph = nx.MultiGraph((a, b, {"time": t}) for t, (a, b) in enumerate(rng.choice(9, (8, 2))))
    nx.write_edgelist(graph, path)
    return sorted((time, *sorted(map(str, ends))) for *ends, time in graph.edges(data="time"))


def make_matrix(rng, path):
    values = rng.integers(3, size=(4, 4)).tolist()
    rows = [(name, *row) for name, row in zip("abcd", values, strict=True)]
    write_rows(rng, path, ["", *"abcd"], rows)
    return values


def make_matrix_market(rng, path):
    values = rng.integers(3, size=(4, 4))
    scipy.io.mmwrite(path, rng.choice([np.array, scipy.sparse.coo_array])(values))
    return values.tolist()


def matrix_values(path):
    net = gt.read(path)
    return net.to_scipy().toarray().tolist() if net.node_count < 99 else None


def write_rows(rng, path, header, rows):
    mark = rng.choice([",", ";", "\t"])
    path.write_text("".join(mark.join(map(str, row)) + "\n" for row in [header, *rows]))


def make_numbers(header, most, rng, path):
    values = rng.integers(most, size=(6, 2)).tolist()
    write_rows(rng, path, header, [(time, *row) for time, row in enumerate(values, 1)])
    return values


def make_evidence(rng, path):
    variables, seen = umbrella().variables, rng.integers(2, size=(6, 2)).tolist()
    rows = [[each.states[at] for each, at in zip(variables, row, strict=True)] for row in seen]
    write_rows(rng, path, [each.name for each in variables], rows)
    return seen


def filtered(path):
    with path.open("rb") as stream:
        records = list(filter_stream(OnlineFilter(umbrella()), stream))
    return [[int(np.argmax([*m.values()])) for m in r["marginals"].values()] for r in records]


def chances_of_runs(model):
    """The same for any order of variables and parents, and with parents that change nothing."""
    names, found = sorted(each.name for each in model.variables), []
    for draws in np.random.default_rng(0).integers(1000, size=(20, 2, len(names))):
        run = [
            [step[names.index(v.name)] % len(v.states) for v in model.variables] for step in draws
        ]
        for step, tables in enumerate((model.first, model.later)):
            chances = {
                model.variables[at].name: table.values[
                    (*(run[step - p.lag][p.variable] for p in table.parents), run[step][at])
                ]
                for at, table in enumerate(tables)
            }
            found.append({name: round(float(each), 12) for name, each in chances.items()})
    return found


def make_model(rng, path):
    model = random_model(rng, 3)
    named = (replace(v, states=tuple(f"s{each}" for each in v.states)) for v in model.variables)
    write_model(model := replace(model, variables=tuple(named)), path)
    return chances_of_runs(model)


def make_case(rng, path):
    ends = [(bus, int(rng.integers(1, bus)), 2 ** int(rng.integers(4))) for bus in range(2, 7)]
    buses = "".join(f" {bus} 1 {bus}.5;\n" for bus in range(1, 7))
    branches = "".join(f" {a} {b} 0 {1 / size} 0 0 0 0 0 0 1;\n" for a, b, size in ends)
    path.write_text(
        f"function mpc = made\nmpc.bus = [ % buses\n{buses}];\n"
        f"mpc.gen = [1 8 0 0 0 1 100 1];\nmpc.branch = [\n{branches}];\n"
    )
    return sorted((str(b), str(a), size) for a, b, size in ends)


def make_fault_tree(rng, path):
    chances = {f"e{at}": int(rng.integers(1, 99)) / 100 for at in range(4)}
    events = "".join(
        f'<define-basic-event name="{name}"><float value="{p}"/></define-basic-event>\n'
        for name, p in chances.items()
    )
    inputs = "".join(f'<basic-event name="{name}"/>' for name in chances)
    path.write_text(
        '<?xml version="1.0"?>\n<opsa-mef><define-fault-tree name="t"><define-gate name="top">\n'
        f'<atleast min="2">{inputs}</atleast></define-gate></define-fault-tree>\n'
        f"<model-data>{events}</model-data></opsa-mef>\n"
    )
    return chances


def make_flowgraph(rng, path):
    chance = int(rng.integers(1, 8)) / 8
    path.write_text(
        'version = 1\nhorizon = 2\ntop_event = "out = off"\n[variables.part]\n'
        f'states = ["up", "down"]\nchances = [{chance}, {1 - chance}]\n[variables.out]\n'
        'states = ["on", "off"]\ninputs = ["part"]\ntable = [["up", "on"], ["down", "off"]]\n'
    )
    return [("part", (chance, 1 - chance), 0), ("out", None, 2)]


def make_sndlib(rng, path):
    sizes = rng.integers(1, 99, 3).tolist()
    ends = [f"<source>n{at}</source><target>n{at + 1}</target>" for at in range(3)]
    nodes = "".join(f'<node id="n{at}"/>' for at in range(4))
    lines = "".join(
        f"<link>{pair}<preInstalledModule><capacity>{size}</capacity></preInstalledModule></link>\n"
        for pair, size in zip(ends, sizes, strict=True)
    )
    path.write_text(
        f"<network><networkStructure><nodes>{nodes}</nodes><links>{lines}</links>"
        f"</networkStructure><demands><demand>{ends[0]}<demandValue>{sizes[1]}</demandValue>"
        "</demand></demands></network>\n"
    )
    return sizes, {("n0", "n1"): sizes[1]}


def make_sndlib_native(rng, path):
    sizes = rng.integers(1, 99, 3).tolist()
    lines = ["?SNDlib native format; type: network; version: 1.0", "NODES ("]
    lines += [*(f"n{at} ( {at} 50.5 )" for at in range(4)), ")", "LINKS ("]
    lines += [f"L{at} ( n{at} n{at + 1} ) {size} 0 0 0 ( 9 1 )" for at, size in enumerate(sizes)]
    lines += [")", "DEMANDS (", f"D ( n0 n1 ) 1 {sizes[1]} UNLIMITED", ")", ""]
    path.write_text("\n".join(lines))
    return sizes, {("n0", "n1"): sizes[1]}


def make_repetita(rng, path):
    sizes = rng.integers(1, 99, 3).tolist()
    lines = ["NODES 4", "label x y", *(f"n{at} {at} 50.5" for at in range(4))]
    lines += ["", "EDGES 6", "label src dest weight bw delay"]
    lines += [f"e {k + way} {k + 1 - way} 1 {sizes[k]} 7" for k in range(3) for way in (0, 1)]
    path.write_text("\n".join(lines) + "\n")
    return sizes, {}


def make_backbone(rng, path):
    sizes = rng.integers(1, 99, 3).tolist()
    rows = "".join(f"n{at},n{at + 1},{at},{size}G\n" for at, size in enumerate(sizes))
    path.write_text(f"source,target,metric,capacity\n{rows}")
    return [size * 1e9 for size in sizes], {}


def make_node_link(rng, path):
    names = rng.choice(NAMES, 4, replace=False).tolist()
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, dict(enumerate(names)), "name")
    graph.graph["demands"] = {0: {3: (volume := int(rng.integers(1, 99)))}}
    path.write_text(json.dumps(nx.node_link_data(graph, edges="edges"), indent=1))
    return None, {(names[0], names[3]): volume}


def read_sndlib(path):
    _, capacity, demands = gt.failure.read_topology(path)
    return None if capacity is None else capacity.tolist(), demands


def random_updates(rng):
    return [(time, f"10.{rng.integers(256)}.0.0/16") for time in range(4)]


def make_mrt(rng, path):
    rows = random_updates(rng)
    path.write_bytes(b"".join(record(t, 16, 4, update(b"", PATH, packed(p))) for t, p in rows))
    return [prefix for _, prefix in rows]


def make_bgpdump(rng, path):
    rows = random_updates(rng)
    path.write_text("".join(f"BGP4MP|{10**9 + t}|A|192.0.2.1|1|{p}|1 2|IGP\n" for t, p in rows))
    return [prefix for _, prefix in rows]


def make_job(rng, path):
    start = int(rng.integers(1, 99))
    job = {"Data": {"GraphInputFile": "in.dat"}, "Action": {"Measure": {"Start": start}}}
    path.write_text(json.dumps(job, indent=1))
    return "in.dat", start


def job_values(path):
    job = read_job(path)
    return job.data.graph_input_file, job.action.measure and job.action.measure.start


def make_stars(rng, path):
    old = rng.integers(3, size=4).tolist()
    path.write_text("".join(f"{t} STAR c LEAVES a b EXTERNAL {n}\n" for t, n in enumerate(old)))
    return old


def make_saved(rng, path):
    rows = pl.DataFrame(random_links(rng), ["source", "target", "time"], orient="row")
    (result := gt.io.info(gt.read(rows))).save(path)
    return result


def make_expression(rng, path):
    share, power = int(rng.integers(1, 8)) / 8, int(rng.integers(1, 20)) / 8
    path.write_text(f"new: {share}*power({power}) + product(degree^2, age(9)); internal: closure")
    return share, power


def expression_values(path):
    term = next(iter(parse_model(path.read_text(errors="replace")).values())).terms[0]
    return term.weight, *term.factors[0].shapes


def make_survey(rng, path):
    states = rng.normal(size=(4, 3))
    Survey(Readings(("a", "b", "c"), states, states * np.nan), rng=1).save(path)
    return json.loads(path.read_text())


def survey_values(path):
    Survey.load(path).save(again := path.with_suffix(".again"))
    return json.loads(again.read_text())


def make_checkpoint(rng, path):
    rows = (f"n{a} m{b} {time}\n" for time, (a, b) in enumerate(rng.integers(5, size=(30, 2))))
    path.with_suffix(".rows").write_text("".join(rows))
    path.unlink(missing_ok=True)
    list(gt.changes.watch(path.with_suffix(".rows"), 10, checkpoint=path))
    return 30, 2


def checkpoint_values(path):
    settings = {"every": 10, "rate": RATE, "period": None, "lateness": 0}
    settings |= dict.fromkeys(("steps", "roll_call", "output"), False)
    tracker, marks, _ = StateFile(path, {k: str(v) for k, v in settings.items()}).load()
    return marks[0].line, tracker.slicer.closed


def edges(ending, make=make_network, **facts):
    return Format(ending, make, lambda path: links(gt.read(path)), **facts)


def table(make, read):
    return Format("csv", make, read, is_closed=False)


def model(ending, **facts):
    return Format(ending, make_model, lambda path: chances_of_runs(read_model(path)), **facts)


def updates(make):
    return Format("", make, lambda p: read_updates(p, {}).frame["subnet"].to_list(), False)


FORMATS = {
    "csv": edges("csv", is_closed=False),
    "gzip": edges("csv.gz", partial(make_packed, gzip.compress), has_checksum=True),
    "bzip2": edges("tsv.bz2", partial(make_packed, bz2.compress), has_checksum=True),
    "xz": edges("csv.xz", partial(make_packed, lzma.compress), has_checksum=True),
    "zstd": edges("csv.zst", partial(make_packed, zstd)),
    "parquet": edges("parquet"),
    "xlsx": edges("xlsx", make_workbook, has_checksum=True),
    "graphml": edges("graphml"),
    "gexf": edges("gexf"),
    "gml": edges("gml"),
    "pajek": edges("net", make_pajek, is_closed=False),
    "networkx": edges("edgelist", make_dicts, is_closed=False),
    "matrix": table(make_matrix, matrix_values),
    "matrix market": Format("mtx", make_matrix_market, matrix_values),
    "wide table": table(
        partial(make_numbers, ["time", "a", "b"], 99),
        lambda path: gt.io.read_wide(path).values.tolist(),
    ),
    "series": table(
        partial(make_numbers, ["time", "a", "b"], 99),
        lambda path: read_sheet(path, None).values.tolist(),
    ),
    "alarms": table(
        partial(make_numbers, ["time", "a", "b"], 2), lambda path: read_alarms(path).seen.tolist()
    ),
    "positions": table(
        partial(make_numbers, ["node", "x", "y"], 99),
        lambda path: read_positions(path, {})[1].tolist(),
    ),
    "evidence": table(make_evidence, lambda path: read_evidence(path, umbrella()).seen.tolist()),
    "arriving evidence": table(make_evidence, filtered),
    "bif": model("bif"),
    "xmlbif": model("xmlbif"),
    "xdsl": model("xdsl"),
    "toml model": model("toml", is_closed=False),
    "flowgraph": Format(
        "toml",
        make_flowgraph,
        lambda path: [(n.name, n.chances, len(n.rows)) for n in read_flowgraph(path).nodes],
    ),
    "matpower": Format(
        "m", make_case, lambda path: sorted(read_grid(path).to_frame().drop("time").rows())
    ),
    "open-psa": Format(
        "xml",
        make_fault_tree,
        lambda path: {
            v.name: v.probabilities and v.probabilities[0] for v in read_open_psa(path).variables
        },
    ),
    "sndlib": Format("xml", make_sndlib, read_sndlib),
    "sndlib native": Format("txt", make_sndlib_native, read_sndlib, is_closed=False),
    "repetita": Format("graph", make_repetita, read_sndlib, is_closed=False),
    "backbone": Format("csv", make_backbone, read_sndlib, is_closed=False),
    "node-link": Format("json", make_node_link, read_sndlib),
    "mrt": updates(make_mrt),
    "bgpdump": updates(make_bgpdump),
    "feta job": Format("json", make_job, job_values),
    "feta stars": Format(
        "feta", make_stars, lambda path: _operations._read(str(path)).old_leaves.tolist(), False
    ),
    "saved result": Format("json", make_saved, gt.load),
    "survey": Format("json", make_survey, survey_values),
    "checkpoint": Format("npz", make_checkpoint, checkpoint_values, has_checksum=True),
    "expression": Format("txt", make_expression, expression_values, is_closed=False),
}
