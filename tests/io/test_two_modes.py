import io

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.core.errors import InputError
from graphtide.io.errors import AmbiguityError

ROWS = "1,1,10\n1,2,20\n2,1,30\n3,2,40\n"


def sides(net):
    return dict(zip(net.modes.names, net.modes.counts, strict=True)) if net.modes else None


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("userId,movieId", "user", "movie"),
        ("user_id,item_id", "user", "item"),
        ("USERID,ITEMID", "user", "item"),
        ("Customer ID,Product Code", "customer", "product"),
        ("reviewerID,asin", "reviewer", "asin"),
        ("uid,iid", "user", "item"),
        ("editor,page", "editor", "page"),
        ("user,hashtag", "user", "hashtag"),
        ("plant,pollinator", "plant", "pollinator"),
        ("paper,journal", "paper", "journal"),
    ],
)
def test_headers_that_name_two_kinds(read_text, header, first, second):
    net = read_text(f"{header},time\n{ROWS}")
    assert sides(net) == {first: 3, second: 2}
    assert net.labels[int(net.source[0])] == f"{first}:1"
    assert net.labels[int(net.target[0])] == f"{second}:1"
    assert read_text(f"{header},time\n{ROWS}", two_mode=False).node_count == 3


@pytest.mark.parametrize(
    "header",
    [
        *("source,target", "from,to", "sender,recipient", "node1,node2", "user1,user2", "a,b"),
        *("user,friend", "user_id,friend_id", "author,coauthor", "employee,manager"),
        *("paper,cited_paper", "paper_id,reference_id", "winner_id,loser_id", "user,mentioned"),
        *("home_team_id,away_team_id", "start_station_id,end_station_id", "from_user,to_user"),
        *("PULocationID,DOLocationID", "exporter,importer", "user_id,target_id", "pre_id,post_id"),
    ],
)
def test_headers_that_name_one_kind(read_text, header):
    net = read_text(f"{header},time\n{ROWS}")
    assert (net.two_mode, net.node_count) == (False, 3)
    assert read_text(f"{header},time\n{ROWS}", two_mode=True).modes.counts == (3, 2)


@pytest.mark.parametrize(
    "header",
    [
        "user_id,author_id",
        "buyer,seller",
        "foo_id,bar_id",
        "u,i",
        "user_id,resource_id",
        "user,purchased",
    ],
)
def test_headers_that_could_mean_either_ask(read_text, header):
    with pytest.raises(AmbiguityError, match="two_mode=True or two_mode=False"):
        read_text(f"{header},time\n{ROWS}")


def test_names_in_both_columns_show_one_kind(read_text):
    assert not read_text("user,author,time\nann,bo,1\nbo,cy,2\n").two_mode


def test_dyglib_has_two_modes_only_where_its_ids_are_apart(read_text):
    header = ",u,i,ts,label,idx\n"
    assert sides(read_text(header + "0,1,3,0.0,0,1\n1,2,3,5.0,0,2\n")) == {"user": 2, "item": 1}
    assert not read_text(header + "0,1,2,0.0,0,1\n1,2,3,5.0,0,2\n").two_mode


def test_plain_headers_stay_one_mode_and_say_what_they_see(read_text):
    net = read_text("source,target,time\n" + "".join(f"u{n},i{n % 3},{n}\n" for n in range(40)))
    assert not net.two_mode
    assert "--two-mode" in net.origin.describe()


def test_those_who_act_are_the_sources_in_any_order_of_columns(events):
    assert events("paper,author\np,ann\nq,ann\n") == events("author,paper\nann,p\nann,q\n")


def test_the_nodes_are_found_among_other_ids(read_text):
    net = read_text("order_id,customer_id,category_id,product_id,date\n1,1,5,1,2020-01-01\n")
    assert sides(net) == {"customer": 1, "product": 1}
    with pytest.raises(AmbiguityError, match="which of"):
        read_text("user_id,song_id,artist_id,time\n1,1,1,1\n")
    named = read_text("user_id,song_id,artist_id,time\n1,1,1,1\n", target="artist_id")
    assert sides(named) == {"user": 1, "artist": 1}


def test_a_post_beside_two_users_is_not_a_node(read_text):
    net = read_text("user,mentioned,tweet_id,time\nann,bo,71,1\nbo,cy,72,2\n")
    assert net.labels.to_list() == ["ann", "bo", "cy"]


def test_ids_keep_their_names_unless_the_sides_share_one(read_text):
    assert read_text("author,paper\nann,p1\nbo,p1\n").labels.to_list() == ["ann", "bo", "p1"]
    net = read_text("source,target,time\n" + ROWS, two_mode=True)
    assert net.labels.to_list() == ["L1", "L2", "L3", "R1", "R2"]
    assert net.index_of(3) == net.index_of("L3")
    with pytest.raises(InputError, match="Give 'L1' or 'R1'"):
        net.index_of(1)


@pytest.mark.parametrize("name", ["e.csv", "e.tsv.gz", "e.parquet"])
@pytest.mark.parametrize("header", ["user,film", "source,target"])
def test_a_written_edge_list_keeps_its_modes(read_text, tmp_path, name, header):
    net = read_text(f"{header},time\n{ROWS}", two_mode=True)
    gt.io.write(net, tmp_path / name)
    again = gt.read(tmp_path / name)
    assert sides(again) == sides(net)
    assert again.to_frame().equals(net.to_frame())
    assert again.index_of(3) == net.index_of(3)
    assert sides(gt.read(net.to_pandas())) == sides(net)


def test_columns_of_mixed_types_declare_nothing(read_text):
    header = "source,target,source_type,target_type\n"
    assert sides(read_text(header + "1,1,drug,gene\n2,1,drug,gene\n")) == {"drug": 2, "gene": 1}
    assert not read_text(header + "a,b,drug,gene\nb,c,gene,gene\n").two_mode


def test_info_counts_each_side(run, tmp_path):
    (tmp_path / "r.csv").write_text("userId,movieId,time\n" + ROWS)
    shown = " ".join(run("info", tmp_path / "r.csv").stdout.split())
    assert "two-mode nodes 5 users 3 movies 2" in shown
    assert '"two_mode": false' in run("info", tmp_path / "r.csv", "--one-mode", "--json").stdout


def test_wikipedia_has_users_and_pages(shared_data):
    assert gt.read(shared_data / "events" / "wikipedia.csv.gz").modes.counts == (8227, 1000)


class TestNodeTables:
    @pytest.fixture
    def net(self, read_text):
        return read_text("userId,movieId,time\n" + ROWS)

    def joined(self, net, *texts, **options):
        tables = [io.StringIO(text) for text in texts]
        return gt.io.add_attributes(net, tables, **options).attributes.to_dict(as_series=False)

    def test_a_header_says_the_side(self, net):
        found = self.joined(net, "genre,movieId\nwar,1\nnoir,2\ndrama,3\n")
        assert found == {"genre": [None, None, None, "war", "noir"]}

    @pytest.mark.parametrize(
        "text",
        [
            "id,kind,age\n1,User,30\n1,movie,4\n",
            "id,bipartite,age\n1,0,30\n1,1,4\n",
            "id,age\nuser:1,30\nmovie:1,4\n",
        ],
    )
    def test_each_row_says_its_side(self, net, text):
        assert self.joined(net, text) == {"age": [30, None, None, 4, None]}

    def test_an_id_on_both_sides_asks(self, net):
        with pytest.raises(AmbiguityError, match=r"line 2.*use side="):
            self.joined(net, "id,age\n1,30\n3,40\n")
        assert self.joined(net, "id,age\n1,30\n3,40\n", side="users")["age"][:3] == [30, None, 40]

    def test_two_tables_share_a_column(self, net):
        found = self.joined(net, "userId,land\n1,NZ\n", "movieId,land\n1,FR\n")
        assert found == {"land": ["NZ", None, None, "FR", None]}

    def test_an_unrated_film_is_not_the_user_with_its_id(self, read_text):
        net = read_text("user,film,time\n1,7,1\n2,8,2\n")
        assert self.joined(net, "film,age\n1,5\n7,9\n") == {"age": [None, None, 9, None]}

    def test_spells_keep_their_sides(self, net, tmp_path):
        spells = pl.DataFrame({"movieId": [1, 9], "start": [0, 0], "end": [25, 99]})
        cut = gt.io.add_spells(net, spells)
        assert (cut.modes.counts, cut.time.tolist()) == ((3, 3), [10, 20, 40])
        gt.io.write_spells(cut, tmp_path / "s.csv")
        again = gt.io.add_spells(net, tmp_path / "s.csv")
        assert again.labels.equals(cut.labels)
        assert again.modes.side.tolist() == cut.modes.side.tolist()

    def test_a_table_that_names_both_sides_is_of_the_one_that_never_repeats(self, net):
        found = self.joined(net, "userId,movieId,year\n1,1,1990\n1,2,1995\n")
        assert found["year"] == [None, None, None, 1990, 1995]
        for header in ("userId,movieId", "id,userId"):
            with pytest.raises(AmbiguityError, match="names each row's node"):
                self.joined(net, f"{header},year\n1,2,1990\n2,1,1995\n")


def as_rows(*columns, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


@pytest.mark.parametrize(
    "header",
    [
        *("account_id,counterparty_id", "user,following", "patient_id,infected_by"),
        *("article,cited_work", "white_id,black_id", "subscriber,other_party"),
    ],
)
def test_a_relation_names_one_kind(read_text, header):
    assert read_text(f"{header},time\n{ROWS}").node_count == 3


@pytest.mark.parametrize(
    ("header", "second"),
    [("user_id,parent_asin", "asin"), ("user1,item1", "item"), ("drug_id,target_id", "target")],
)
def test_a_kind_is_found_among_other_words(read_text, header, second):
    assert sides(read_text(f"{header},time\n{ROWS}"))[second] == 2


@pytest.mark.parametrize("header", ["owner,company", "donor,country", "guest,host"])
def test_a_firm_in_both_parts_is_one_node(read_text, header):
    assert read_text(f"{header},time\nacme,bolt,1\nbolt,core,2\n").node_count == 3
    assert read_text(f"{header},time\nann,bolt,1\nbo,core,2\n").modes.counts == (2, 2)
    assert read_text(f"{header},time\n{ROWS}").modes.counts == (3, 2)


def test_ids_show_one_kind_where_chance_would_not_give_them(read_text):
    rng, header = np.random.default_rng(1), "buyer,seller,time\n"
    one, other = rng.integers(1, 41, (2, 800))
    with pytest.raises(AmbiguityError):
        read_text(header + as_rows(one, other, range(800)))
    no_loops = read_text(header + as_rows(one, other + (one == other), range(800)))
    accounts = rng.integers(10**7, 10**8, 41)
    long_ids = read_text(header + as_rows(accounts[one], accounts[other], range(800)))
    assert (no_loops.two_mode, long_ids.two_mode, long_ids.node_count) == (False, False, 40)


@pytest.mark.parametrize("mark", ["\t", "::"])
def test_columns_that_each_count_their_own_ids_are_not_merged_in_silence(read_text, mark):
    columns = np.random.default_rng(1).integers(1, [41, 71, 6, 10**6], (2000, 4)).T
    columns[3] += 10**9
    rows = as_rows(*columns, mark=mark)
    for text in (
        rows,
        *(f"{ends},n,time\n{as_rows(*columns)}" for ends in ("bee,site", "user,link")),
    ):
        with pytest.raises(AmbiguityError, match="two_mode=True"):
            read_text(text)
    assert read_text(rows, two_mode=True).modes.counts == (40, 70)
    plain = read_text("source,target,weight,time\n" + as_rows(*columns))
    assert (plain.node_count, "--two-mode" in plain.origin.describe()) == (70, True)


@pytest.mark.parametrize("header", ["species,site", "Art,Standort", "物种,地点"])
@pytest.mark.parametrize(
    "rows", ["1,1\n1,2\n2,1\n3,2\n", "1,2\n2,1\n2,2\n", "1,2\n2,1\n3,1\n3,2\n4,1\n", "7,7\n9,4\n"]
)
def test_a_few_numbers_under_unknown_headers_ask(read_text, header, rows):
    with pytest.raises(AmbiguityError, match="two_mode=True or two_mode=False"):
        read_text(f"{header}\n{rows}")
    assert read_text(f"{header}\n{rows}", two_mode=True).two_mode
    assert not read_text(f"source,target\n{rows}").two_mode


@pytest.mark.parametrize("nodes", [8, 12, 40, 300])
def test_one_kind_under_unknown_headers_needs_no_flag(read_text, nodes):
    rng = np.random.default_rng(1)
    one, step = rng.integers([0, 1], nodes, (3 * nodes, 2)).T
    later = np.arange(1, nodes)
    for ends in ((one, (one + step) % nodes), (later, rng.integers(later))):
        net = read_text("nadawca,odbiorca\n" + as_rows(*ends))
        assert (net.two_mode, net.node_count) == (False, len(np.unique(ends)))


def test_double_colons_part_titles_but_not_addresses(read_text):
    titles = io.StringIO('1::"Heat", Part: II::A|B\n2::Up::B\n')
    net = read_text("userId,movieId,time\n" + ROWS, nodes_file=titles, nodes_side="movie")
    assert net.attributes["column2"].to_list()[3:] == ['"Heat", Part: II', "Up"]
    assert read_text("2001::1,2001::2\n2001::2,2001::a\n").node_count == 3


def test_two_columns_of_the_same_people_come_before_a_thing(read_text):
    net = read_text("commenter,author,post_id,date\nann,bo,7,2020-01-01\nbo,cy,8,2020-01-02\n")
    assert net.labels.to_list() == ["ann", "bo", "cy"]
    with pytest.raises(AmbiguityError, match="which of"):
        read_text("asker,answerer,question_id,tag,date\n1,2,7,r,2020-01-01\n")


def test_rows_without_a_node_are_set_aside_on_request(read_text):
    text = "StockCode,CustomerID,Country,time\n85A,17.0,UK,1\n71,,UK,2\n72,14.0,FR,3\n"
    with pytest.raises(InputError, match=r"line 3.*missing_nodes=drop"):
        read_text(text)
    net = read_text(text, missing_nodes="drop")
    assert (net.labels.to_list(), net.time.tolist()) == (["14", "17", "72", "85A"], [1, 3])
    assert (gt.io.info(net).events, "1 row with a node" in net.origin.describe()) == (2, True)
