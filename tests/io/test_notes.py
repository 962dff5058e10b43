import io

import pytest

import graphtide as gt


def is_hinted(text, **options):
    net = gt.read(io.StringIO(text), **options)
    return "--directed probably applies" in " ".join(gt.io.info(net).notes)


@pytest.mark.parametrize(
    "header",
    [
        "citing,cited",
        "cited_pmid,citing_pmid",
        "Sender,Recipient",
        "caller_id,callee_id",
        "follower,followee",
        "from_email,to_email",
    ],
)
def test_ends_that_play_different_parts_suggest_a_direction(header):
    text = f"{header},time\na,b,1\nb,c,2\n"
    assert is_hinted(text)
    assert not gt.read(io.StringIO(text)).directed
    assert not is_hinted(text, directed=True)
    assert not is_hinted(text, directed=False)
    assert not is_hinted(f"# Undirected graph\n{text}")


def test_from_and_to_suggest_a_direction_only_in_mail():
    assert is_hinted("from,to,time\na@x.org,b@x.org,1\n")
    assert is_hinted("from,to,time,subject\na,b,1,Lunch\n")
    assert not is_hinted("from,to,time\na,b,1\n")
    assert not is_hinted("source,target,time\na@x.org,b@x.org,1\n")


def test_what_can_reach_a_page_names_no_folder(tmp_path):
    files = {
        "edges.csv": "source,target,time\na,b,1\nb,c,2\n",
        "nodes.csv": "# Towns\nid,town\na,x\nb,y\n",
        "spells.csv": "# Spells\nnode,start\na,0\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    edges, nodes, spells = (tmp_path / name for name in files)
    text = repr(vars(gt.io.info(gt.read(edges, nodes_file=nodes, spells_file=spells))))
    assert all(name in text for name in files)
    assert tmp_path.name not in text
