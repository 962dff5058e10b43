"""``graphtide fit``."""

from functools import partial
from typing import Any

import click

import graphtide as gt
from graphtide.cli import _modelling
from graphtide.cli import _toolkit as cli


@cli.command
@_modelling.model_option
@_modelling.pooled_option
@_modelling.start_option
@_modelling.signed_option
@cli.switch("--regimes", "Find when the law changed, and fit each stretch.")
@cli.integer("--max-regimes N", "At most N regimes. Default: 8.", min=1, max=40)
@cli.flag(
    "--profiles/--no-profiles", "Trace each shape's profile curve. Default: up to 300,000 choices."
)
@cli.switch("--rivals", "Compare the given model with the standard ones.")
@cli.flag(
    "--out-of-core/--in-memory",
    "Fit terms of degrees to Parquet shard by shard. Default: above 20 million rows.",
)
@cli.option(
    "--scratch FOLDER",
    "Where shards are kept meanwhile. Workers must share it. Default: TMPDIR.",
    type=click.Path(file_okay=False),
)
@cli.cluster_option
@cli.network_analysis("the fitted law", _modelling.history_options)
def fit(edges: str, reading: cli.Reading, outputs: cli.Outputs, **options: Any) -> None:
    """Learn by what rule the network's nodes choose their partners.

    \b
    Terms: random, degree, in_degree, out_degree, power(alpha), pfp(delta),
    singleton, doubleton, triangles, closure, copying, walk, triangle_closure,
    activity(tau), recent(tau), age(tau), rank(alpha) and, if directed,
    reciprocity, unanswered, transitivity, cycle, shared_source, shared_target.
    Products multiply: product(degree, closure, assortativity, same(town)).
    A number that is written is fixed, and one that is left out is fitted.
    In "degree then copying", degree makes a first choice and copying the rest.
    A role can have its own law: "new: degree; internal: closure" or, with two
    modes, "new user: degree; new movie: random".

    \b
    Example: graphtide fit edges.csv --model "random + degree + closure"
    """
    options["regimes"] |= "max_regimes" in options
    result = gt.growth.fit(reading.scan(edges), **options)
    by_regime = partial(gt.io.write_table, result.regime_frame()) if result.regimes else None
    outputs.deliver(result, table=by_regime, otherwise=result.save)
