"""``graphtide resilience``."""

from typing import Any, cast

import graphtide as gt
from graphtide.cli import _toolkit as cli
from graphtide.core import progress


@cli.command
@cli.input_argument("topology")
@cli.number("--link-failure P", "The chance that each link is down.")
@cli.number("--node-failure P", "The chance that each node is down.")
@cli.option("--probability COLUMN", "The column of chances that links exist.")
@cli.number("--spread ALPHA", "The chance of failing a next link.")
@cli.number("--disaster-radius KM", "A disc takes down what it hits.")
@cli.option("--disaster-at LAT LON", "Default: any node.", name="centre", type=(float, float))
@cli.number("--disaster-probability P", "Default: 1, which needs --disaster-at.")
@cli.number("--load RHO", "The chance that each demand is offered.")
@cli.number("--capacity C", "What each link carries at most.")
@cli.option("--capacity-column COLUMN", "The column of capacities. Default: by its name.")
@cli.option("--igp-column COLUMN", "The column of IGP weights. Default: by its name.")
@cli.choice("--opposite-rows one-link|parallel", "What the rows a,b and b,a are.")
@cli.choice(
    "--routing ecmp|reroute|fixed|protected",
    "Default: ecmp with capacities or IGP weights, and else reroute.",
)
@cli.number("--peak-load SHARE", "Scale the demands to this peak load, such as 0.8.")
@cli.number("--relative-error E", "When to stop. Default: 0.01.")
@cli.integer("--max-samples N", "Stop after N samples at the latest.", keyword="samples")
@cli.input_file(
    "--demands", "Source, target and demand; a matrix; SNDlib or REPETITA.", name="demand_file"
)
@cli.option(
    "--demands-at TIME", "Of demands with times: busiest (default), mean, sum or a time.", name="at"
)
@cli.input_file("--groups", "Group, probability, source, target.", name="group_file")
@cli.switch("--critical", "Rank the links and nodes.")
@cli.number("--add-links BUDGET", "Choose links to add.", name="budget")
@cli.input_file("--candidates", "Source, target and cost. Default: any, at 1.")
@cli.input_file("--lost", "Infer the failures that lost these pairs' flows.")
@cli.switch("--others-unknown", "With --lost: other flows may be lost too.", keyword="others_kept")
@cli.option("--layers", "Draw the layered graph.", type=cli.PICTURE)
@cli.seed_option
@cli.cluster_option
@cli.output_options()
@cli.output_option("--loads", "Also write each link's load, in each direction.", type=cli.TABLE)
@cli.output_option("--failures", "Also write each single failure's peak load.", type=cli.TABLE)
@cli.edge_options
def resilience(
    topology: str,
    disaster_radius: float | None,
    centre: tuple[float, float] | None,
    disaster_probability: float | None,
    max_samples: int | None,
    demand_file: str | None,
    at: str | None,
    group_file: str | None,
    critical: bool,
    budget: float | None,
    candidates: str | None,
    lost: str | None,
    others_unknown: bool,
    layers: str | None,
    loads: str | None,
    failures: str | None,
    outputs: cli.Outputs,
    reading: cli.Reading,
    **options: Any,
) -> None:
    """Give the share of traffic that failures lose: its mean and its tail.

    By default each pair of nodes has one unit of traffic, which is rerouted freely. With IGP
    weights or capacities it is routed by ECMP, and you also get each link's load under every
    single failure. TOPOLOGY may be an edge list, a graph file, SNDlib, REPETITA, node-link JSON, a
    MATPOWER case, what reconstruct writes, or a forecast that was saved with --keep.

    \b
    Examples: graphtide resilience backbone.graphml --link-failure 0.001
              graphtide resilience core.csv --demands traffic.csv --plot loads.png
              graphtide resilience links.json --link-failure 0.01 --critical
              graphtide resilience next-year.json --link-failure 0.01
    """
    sampling = cli.take(options, "relative_error", "rng", "executor")
    strike = cli.given(centre=centre, probability=disaster_probability)
    if strike and disaster_radius is None:
        raise cli.UsageError("A disaster needs --disaster-radius.")
    plans = critical + (budget is not None) + (lost is not None)
    if plans > 1:
        raise cli.UsageError("Give only one of --critical, --add-links and --lost.")
    if plans and "relative_error" in sampling:
        raise cli.UsageError("Planning takes --max-samples, not --relative-error.")
    if (candidates and budget is None) or (others_unknown and lost is None):
        raise cli.UsageError("--candidates needs --add-links, and --others-unknown needs --lost.")
    if at is not None and demand_file is None:
        raise cli.UsageError("--demands-at needs --demands.")
    tables = cli.given(loads=loads, failures=failures)
    from graphtide import failure
    from graphtide.core.files import together
    from graphtide.failure.formats.topologies import read_topology_or_forecast
    from graphtide.growth import Forecast
    from graphtide.workflows.futures.resilience import future_resilience

    columns = cli.take(options, "probability", "capacity_column", "igp_column", "opposite_rows")
    read = read_topology_or_forecast(topology, **columns, **reading.options)
    if isinstance(read, Forecast) and (plans or layers):
        raise cli.UsageError(
            "--critical, --add-links, --lost and --layers take one network. "
            "forecast --futures writes each future as one."
        )
    if tables and (plans or isinstance(read, Forecast)):
        raise cli.UsageError("--loads and --failures take one network, and no planning.")
    given = failure.Instance(read.today()) if isinstance(read, Forecast) else read
    net = given.network
    if given.links.origin is not None:
        progress.note(given.links.origin.describe())
    # The unit of the file's capacities is of no use if they are replaced, or the demands scaled.
    beside = net if {"capacity", "peak_load"} & options.keys() else given
    assumptions = cli.given(
        demands=failure.read_demands(demand_file, beside, at=at) if demand_file else None,
        groups=failure.read_groups(group_file, net) if group_file else None,
        disaster=None if disaster_radius is None else failure.Disaster(disaster_radius, **strike),
    )
    assumptions |= options
    accuracy = sampling | cli.given(max_samples=max_samples)
    if isinstance(read, Forecast):
        outputs.deliver(future_resilience(read, **assumptions, **accuracy))
        return
    system = failure.layered_system(given, **assumptions)
    if tables and not system.follows_ecmp:
        raise cli.UsageError("--loads and --failures need --routing ecmp, and demands.")
    effort = sampling | cli.given(samples=max_samples)
    result: cli.Result
    if critical:
        result = failure.critical_parts(system, **effort)
    elif budget is not None:
        costs = dict(failure.read_pairs(candidates, net)) if candidates else None
        result = failure.links_to_add(system, budget, candidates=costs, **effort)
    elif lost is not None:
        pairs = [pair for pair, _ in failure.read_pairs(lost, net)]
        result = failure.likely_causes(system, pairs, others_kept=not others_unknown, **effort)
    else:
        result = failure.resilience_of(system, **accuracy)
    pictures = {} if layers is None else {layers: lambda: failure.layered_graph(system)}
    with together():
        for part, path in tables.items():
            gt.io.write_table(cast(Any, result).to_frame(part), path)
        outputs.write(result, pictures=pictures)
    cli.show(result, outputs.as_json)
