"""``graphtide events``."""

from typing import Any

import click

import graphtide as gt
from graphtide.cli import _modelling
from graphtide.cli import _toolkit as cli

_covariates_option = cli.input_file(
    "--covariates", "A table of source, target and numbers for pairs."
)
_choice_options = cli.stack(
    cli.switch("--self-loops", "Let a node pick itself. By default such rows are set aside."),
    cli.choice(
        "--candidates seen|all",
        "The nodes seen so far and any newcomer, or all. Default: all with --nodes-file.",
    ),
    _covariates_option,
    cli.seed_option,
    cli.cluster_option,
)
_model_options = cli.stack(
    cli.option("--model EXPR", "Effects, such as 'inertia + reciprocity(1d)'. Default: chosen."),
    _choice_options,
)
_any_model_option = _modelling.written_or_saved_model(
    "Effects, or a .json file from events fit -o. Default: chosen.",
    lambda path: gt.events.EventFit.load(path),
)


@click.group(cls=cli.Group)
def events() -> None:
    """Model every event: who acts next, and towards whom.

    \b
    Example: graphtide events fit mail.csv --directed
    """


@events.command()
@cli.integer(
    "--rivals N", "Candidates to sample for each choice, or 0 for all. Default: by size.", min=0
)
@cli.integer("--choices N", "Fit a sample of at most so many choices. Default: by size.", min=1)
@_model_options
@cli.network_analysis("the model")
def fit(net: "gt.Network", **options: Any) -> cli.Result:
    """Learn what makes a source pick a target.

    \b
    Example: graphtide events fit mail.csv --directed --model "inertia + reciprocity(1d)"
    """
    return gt.events.fit(net, **options)


@events.command()
@cli.option("--model EXPR", "Effects, such as 'age + shared_partners'. Default: chosen.")
@cli.option("--horizon SPAN", "The time within which a link is at risk. Default: one step.")
@cli.integer("--top N", "How many live links to list. Default: 100.", min=0)
@cli.option("--every WIDTH", "Read rows without ends as snapshots of this length, such as 1d.")
@cli.switch("--keep-gaps", "Count what looks like a gap in collection as real removals.")
@cli.integer("--samples N", "The most times at risk to draw. Default: 400,000.", min=100)
@cli.seed_option
@cli.cluster_option
@cli.network_analysis()
def ends(net: "gt.Network", **options: Any) -> cli.Result:
    """Learn which links end, and list those most at risk.

    \b
    Example: graphtide events ends links.csv --horizon 30d -o at-risk.csv
    """
    return gt.events.ends(net, **options)


@events.command()
@_model_options
@cli.network_analysis()
def evaluate(net: "gt.Network", **options: Any) -> cli.Result:
    """Rank the targets of the last events, beside plain baselines.

    \b
    Example: graphtide events evaluate mail.csv --directed --plot ranks.png
    """
    return gt.events.evaluate(net, **options)


@events.command()
@cli.input_file("--model", "A .json file from events fit -o.", required=True)
@cli.input_file("--pairs", "A table of source, target and time.", required=True)
@_covariates_option
@cli.cluster_option
@cli.network_analysis()
def score(net: "gt.Network", model: str, pairs: str, **options: Any) -> cli.Result:
    """Give the probability that each row's source picks its target, at its time.

    \b
    Example: graphtide events score mail.csv --model model.json --pairs rows.csv -o scored.csv
    """
    return gt.events.score(net, gt.events.EventFit.load(model), pairs, **options)


@events.command()
@_any_model_option
@cli.choice(
    "--sources real|model",
    "Keep the real sources, or draw them. Default: draw if the model says who acts.",
)
@cli.switch("--unbounded", "Let fitted effects leave the range that they have in the real log.")
@cli.integer(
    "--rivals N", "Candidates to sample for each draw, or 0 for all. Default: by size.", min=0
)
@_choice_options
@cli.network_analysis("the simulated log")
def simulate(net: "gt.Network", outputs: cli.Outputs, rng: int | None, **options: Any) -> None:
    """Draw a whole log from a model, and check it against the real one.

    \b
    Example: graphtide events simulate mail.csv --directed -o twin.csv --seed 1
    """
    from graphtide.core.randomness import seed_of

    seed = seed_of(rng)
    twin = gt.events.simulate(net, rng=seed, **options)
    check = gt.events.check_simulation(net, twin, rng=seed)
    outputs.deliver(check, table=lambda path: gt.io.write(twin, path))


@events.command()
@_any_model_option
@cli.option("--node NAME", "The one node to forecast. Default: all.")
@cli.option("--horizon SPAN", "How far to look ahead, such as 2d. Default: a week, if it suits.")
@cli.integer("--top N", "Old and new partners to list at least for each node. Default: 5.", min=1)
@cli.number("--min-probability P", "List further pairs from this chance up. Default: 0.01.")
@_choice_options
@cli.network_analysis()
def predict(net: "gt.Network", **options: Any) -> cli.Result:
    """List the likeliest next partners, with each pair's chance within a horizon.

    \b
    Example: graphtide events predict mail.csv --directed --node ann --horizon 1w
    """
    return gt.events.predict(net, **options)
