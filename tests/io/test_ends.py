import io
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import graphtide as gt
from graphtide.io.errors import AmbiguityError

WORDS = ["", "NULL", "NA", "inf", "Inf", "Infinity", "present", "Ongoing", "-1", "0"]


def spans(net):
    return net.to_frame().select("time", "end").rows()


@pytest.mark.parametrize(
    "end",
    [
        *WORDS,
        *("9999-12-31", "12/31/9999", "2999-01-01", "9999", "9999-12-31 23:59:59.999"),
        *("2262-04-11 23:47:16.854775807", "2099-12-31", "0000-00-00", "1900-01-01"),
    ],
)
@pytest.mark.parametrize("zone", [None, "America/Chicago"])
def test_open_ends_among_dates(read_text, end, zone):
    text = f"u,v,start,end\nx,y,2011-03-01,2012-03-20\ny,z,2011-05-01,{end}\nz,w,2011-06-01,{end}\n"
    assert [end for _, end in spans(read_text(text, time_zone=zone))] == [
        date(2012, 3, 20),
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("start", "end"),
    [(5, end) for end in (*WORDS, 9999, 2**31 - 1, 2**63 - 1, 2**64 - 1, "1.7976931348623157e308")]
    + [(1998, 2999), (1998, 9999), (1_300_000_000, 253_402_300_799), (20110301, 99991231)],
)
def test_open_ends_among_numbers(read_text, start, end):
    net = read_text(f"u,v,start,end\nx,y,{start},{start + 2}\ny,z,{start + 1},{end}\n")
    assert spans(net) == [(start, start + 2), (start + 1, None)]


def test_ends_that_may_be_real_are_not_open(read_text):
    assert spans(read_text("u,v,start,end\nx,y,9000,9999\n")) == [(9000, 9999)]
    assert spans(read_text("u,v,start,end\nx,y,2020-01-01,2060-01-01\n"))[0][1] == date(2060, 1, 1)
    for rows, fault in [("x,y,0,0\ny,z,3,0\n", "before it begins"), ("x,y,1,#REF!\n", "#REF!")]:
        with pytest.raises(gt.InputError, match=fault):
            read_text(f"u,v,start,end\n{rows}")


def test_open_ends_in_dataframes_and_spells():
    start = pd.to_datetime(["2011-03-01", "2011-05-01"]).as_unit("ns")
    frame = pd.DataFrame({"u": [1, 2], "v": [2, 3], "start": start})
    net = gt.read(frame.assign(end=[start[1], pd.Timestamp.max]))
    assert [end for _, end in spans(net)] == [datetime(2011, 5, 1), None]
    assert not net.clock.nanoseconds
    assert spans(gt.read(frame.assign(start=[1, 2], end=[3, np.inf]))) == [(1, 3), (2, None)]
    spells = io.StringIO("node,start,end\n1,2011-01-01,9999-12-31\n2,2011-01-01,present\n")
    assert (gt.io.add_spells(net, spells).spells.end == gt.network.forever(int)).all()


@pytest.mark.parametrize(
    ("header", "cells", "options"),
    [
        ("start_date,start_time,end_date,end_time", "2015-07-20,23:30,2015-07-21,00:15", {}),
        ("EndTime,EndDate,StartTime,StartDate", "12:15 AM,7/21/2015,11:30 PM,7/20/2015", {}),
        ("date,time,end_date,end_time", "2015-07-20,23:30,2015-07-21,00:15", {"end": "end_time"}),
        ("date,start,end", "20.07.2015,23:30,00:15", {}),
        ("start,end_time", "2015-07-20 23:30,00:15:00", {}),
        ("date,time,end", "2015-07-20,23:30,2015-07-21 00:15", {}),
        ("starttime,stoptime", "2015-07-20 23:30,2015-07-21 00:15", {}),
        *(
            ("time,duration", f"2015-07-20 23:30,{length}", {})
            for length in ("00:45:00", "0 days 00:45:00", "PT45M", "P0DT0H45M0S", "45 min", "2700")
        ),
        ("date,time,duration", "2015-07-20,23:30,0h 44m 60s", {}),
        ("time,duration_ms", "2015-07-20 23:30,2700000", {}),
        ("time,Duration (hours)", "2015-07-20 23:30,0.75", {}),
        ("time,minutes", "2015-07-20 23:30,45", {"duration": "minutes"}),
        ("time,duration", "2015-07-20 23:30,0:45", {"duration_unit": "h"}),
        ("time,duration (mm:ss)", "2015-07-20 23:30,45:00", {}),
    ],
)
def test_an_end_in_parts_or_as_a_duration(read_text, header, cells, options):
    net = read_text(f"source,target,{header}\nx,y,{cells}\n", **options)
    assert spans(net) == [(datetime(2015, 7, 20, 23, 30), datetime(2015, 7, 21, 0, 15))]
    assert "Not used" not in net.origin.describe()


def test_a_split_end_may_be_open(read_text):
    rows = "x,y,2015-07-20,09:00,2015-07-20,10:00\ny,z,2015-07-20,09:30,,\n"
    rows += "z,w,2015-07-20,09:40,NULL,NULL"
    net = read_text(f"u,v,start_date,start_time,end_date,end_time\n{rows}\n")
    assert [end for _, end in spans(net)] == [datetime(2015, 7, 20, 10), None, None]


def test_durations_beside_numbers(read_text):
    assert spans(read_text("u,v,time,duration_min\nx,y,1300000000,2\n"))[0][1] == 1_300_000_120
    assert spans(read_text("u,v,time_s,duration\nx,y,5,PT1M\ny,z,6,inf\n")) == [(5, 65), (6, None)]
    assert spans(read_text("u,v,time,duration\nx,y,5,2\ny,z,6,-1\n")) == [(5, 7), (6, None)]
    assert spans(read_text("u,v,time,duration_ms\nx,y,5,2\n", duration=4)) == [(5, 7)]
    with pytest.raises(AmbiguityError, match="duration=4 if both count in ms"):
        read_text("u,v,time,duration_ms\nx,y,5,2\n")
    with pytest.raises(AmbiguityError, match="duration_unit=h or duration_unit=min"):
        read_text("u,v,time,duration\nx,y,2015-07-20 23:30,5:30\n")
    with pytest.raises(gt.InputError, match=r"line 4.*not a length of time"):
        read_text("u,v,time_s,duration\nx,y,5,PT1M\nx,y,5,PT2M\nx,y,5,soon\n")


def gephi(*cells, header="timeset"):
    return f"Source,Target,Id,{header}\n" + "".join(f'x,y,{i},"{c}"\n' for i, c in enumerate(cells))


def test_gephi_intervals(read_text):
    net = read_text(gephi("<[3.0, 4.0]; [7.0, Infinity]>", "<[-Infinity, 2.0]>", "<[1.0, 9.0)>"))
    assert spans(net) == [(1, 2), (1, 9), (3, 4), (7, None)]
    assert spans(read_text(gephi("<[1.5, 2.0]>", "<empty>"))) == [(1.5, 2), (1.5, None)]
    dated = read_text(gephi("<[2015-01-01, 2015-02-01]>", header="Time Interval"))
    assert spans(dated) == [(date(2015, 1, 1), date(2015, 2, 1))]


def test_gephi_timestamps(read_text):
    net = read_text(gephi("<[1.0, 5.0]>", "<[2.0]>", "<[3.0, 4.0, 6.0]>"))
    assert (net.time.tolist(), net.end) == ([1, 2, 3, 4, 5, 6], None)
    net = read_text(
        gephi("<[2015-01-01T10:00:00.000Z, 2015-01-02T10:00:00.000Z]>", header="Timestamp")
    )
    assert (net.last, net.end) == ("2015-01-02T10:00:00+00:00", None)


def test_gephi_weights_and_nodes_that_change(read_text):
    text = "Source,Target,timeset,Weight\n"
    text += 'x,y,"<[1.0, 2.0]; [4.0, 6.0]>","<[1.0, 2.0, 0.5]; [4.0, {}, 3.0]>"\n'
    nodes = io.StringIO('Id,Label,timeset\nx,,"<[0.0, 5.0]>"\n')
    net = read_text(text.format("6.0"), spells_file=nodes)
    assert net.to_frame().rows() == [("x", "y", 1, 0.5, 2), ("x", "y", 4, 3, 5)]
    with pytest.raises(gt.InputError, match=r"line 2.*changes at other times"):
        read_text(text.format("5.0"))
    with pytest.raises(gt.InputError, match=r"line 3.*not a set of times"):
        read_text(gephi("<[1, 2]>", "soon"))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date,time,end time", "43831,12:00,18:00"),
        ("date,time,end time", "20200101,12:00,18:00"),
        ("date,start time,end time", "43831,0.5,0.75"),
        ("start date,start time,end date,end time", "43831,0.5,43831,0.75"),
        ("start date,start time,end date,end time", "43831,12:00,43831,18:00"),
    ],
)
@pytest.mark.parametrize("time", [None, 3])
def test_a_date_as_a_number_is_completed_by_its_time_of_day(read_text, header, row, time):
    (event,) = read_text(f"source,target,{header}\na,b,{row}\n", time=time).to_frame().rows()
    assert list(map(str, event[2:])) == ["2020-01-01 12:00:00", "2020-01-01 18:00:00"]


def test_a_time_of_plain_digits_beside_such_a_date_is_asked_about(read_text):
    with pytest.raises(gt.InputError, match="holds the time"):
        read_text("source,target,date,time\na,b,20200101,123005\nb,c,20200102,80000\n")


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("a,b,1,9\nb,c,4,6\n", 9),
        ("a,b,1,7\nb,c,4,\n", 7),
        ("a,b,1,2\nb,c,4,\n", 4),
        ("a,b,1.5,\n", 1.5),
    ],
)
def test_info_ends_with_the_last_start_or_end(read_text, rows, last):
    assert gt.io.info(read_text(f"source,target,start,end\n{rows}")).end == last
