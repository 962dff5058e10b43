"""``graphtide grow``."""

from typing import Any

import graphtide as gt
from graphtide.cli import _modelling
from graphtide.cli import _toolkit as cli
from graphtide.results.text import counted


@cli.command
@_modelling.model_option
@cli.option("--like EDGES", "Replay this history, drawing each choice again.", type=cli.HISTORY)
@cli.integer("--nodes N", "Grow from a small clique to N nodes.")
@cli.integer("--links-per-node M", "The partners of each newcomer.")
@cli.number(
    "--internal-links P",
    "Links between old nodes after each newcomer: a chance, or a mean above 1.",
)
@cli.option("--side-names A,B", "Grow two modes with these names, such as user,film.")
@cli.number("--source-share P", "With two modes, the share of newcomers on the first side.")
@_modelling.start_option
@_modelling.signed_option
@_modelling.ends_option
@cli.network_output_option
@cli.seed_option
@cli.cluster_option
@cli.json_option
@_modelling.history_options
def grow(
    like: str | None,
    output: str,
    rng: int | None,
    as_json: bool,
    reading: cli.Reading,
    **options: Any,
) -> None:
    """Grow a network by a law, and write source,target,time.

    \b
    Examples:
      graphtide grow --model "pfp(0.048)" --nodes 10000 --links-per-node 3 -o grown.csv
      graphtide grow --like edges.csv -o twin.csv
      graphtide grow --model degree --two-mode --nodes 1000 --links-per-node 3 -o two.csv
    """
    from graphtide.core.randomness import seed_of

    seed, nodes = seed_of(rng), options.get("nodes")
    net = gt.growth.simulate(
        like=None if like is None else reading.read(like),
        directed=reading.options.get("directed"),
        two_mode=reading.options.get("two_mode"),
        attributes=reading.attributes(nodes) if nodes and like is None else None,
        rng=seed,
        **options,
    )
    gt.io.write(net, output)
    among = net.modes.describe() if net.modes else counted(net.node_count, "node")
    links = net.event_count if net.end is None else len(net.links().time)
    size = f"{counted(links, 'link')} among {among}"
    if net.end is not None:
        size += f", with their ends and {counted(net.event_count - links, 'return')},"
    written = {"nodes": net.node_count, "links": links, "seed": seed, "file": output}
    cli.announce(f"Wrote {size} to {output} (seed {seed}).", written, as_json)
