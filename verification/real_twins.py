"""Public histories beside the median of 20 twins of the law that the search chooses."""

import argparse
from pathlib import Path

import graphtide as gt
from graphtide.results.text import number
from verification.study import print_table

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
STATISTICS = ("max_degree", "top_clique", "assortativity", "clustering", "reciprocity")
TALK = "pfp(0.048)"
HISTORIES = {
    "PubMed": ("pubmed", False),
    "CollegeMsg": ("collegemsg", False),
    "`route_net.txt`": ("growth/route_net.txt", False),
    "`facebook.dat`": ("growth/facebook.dat", False),
    "PubMed, directed": ("pubmed", True),
    "CollegeMsg, directed": ("collegemsg", True),
    "Enron, directed": ("events/enron.csv.gz", True),
    "Co-authors": ("growth/coauthor.pafit.txt", False),
    "Primary school": ("contacts/Primary_School.csv", False),
}


def history(name):
    file, directed = HISTORIES[name]
    return gt.read(DATA / file if "/" in file else gt.io.example(file), directed=directed)


def compared(net, law):
    """For each statistic: its real value, and the median twin's."""
    twins = gt.growth.twins(net, law, count=20, points=1, ends=False, rng=1)
    bands = {band.name: band for band in (*twins.statistics, *twins.final_statistics)}
    return {
        key: (bands[key].observed[-1], bands[key].middle[-1]) for key in STATISTICS if key in bands
    }


def is_close(name, real, twin):
    margin = {"assortativity": 0.05, "reciprocity": 0.1}.get(name, 0.2 * real)
    return abs(twin - real) <= margin


def row(title, net, law):
    cells = {
        name: f"{number(real)} / "
        + ("{}" if is_close(name, real, twin) else "**{}**").format(number(twin))
        for name, (real, twin) in compared(net, law).items()
    }
    lost = f"{law.guidance.c0_lost:.1%}" if getattr(law, "guidance", None) else ""
    return title, *(cells.get(name, "") for name in STATISTICS), lost


def rows(names):
    for name in names:
        net = history(name)
        yield row(name, net, gt.growth.fit(net, profiles=False))
        if "route_net" in name:
            yield row(f"The same, by `{TALK}`", net, TALK)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a part of a history's name")
    only = parser.parse_args().only
    heads = "History", "Largest degree", "Largest clique", "Assortativity", "Clustering"
    names = [name for name in HISTORIES if only in name]
    print_table((*heads, "Reciprocity", "c0 given up"), rows(names))
