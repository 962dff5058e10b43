"""The flags of the commands that fit or run a growth law."""

import functools
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import graphtide as gt
from graphtide.cli._options import Function, flag, option, switch
from graphtide.cli._paths import InputFile
from graphtide.cli._reading import Reading, edge_options
from graphtide.core import progress


class _Model(InputFile):
    """An expression, or the name of a saved law."""

    def files(self, value: str) -> list[str]:
        return [value] if _is_path(value) else []


pooled_option = switch("--pooled", "Fit one law to newcomers and internal links alike.")
signed_option = switch("--signed", "Allow negative weights, while no chance falls below zero.")
ends_option = flag(
    "--ends/--no-ends", "Let links end and come back. Default: if the history has removals."
)
start_option = option("--start TIME", "Links up to this time form the starting graph.")


def _is_path(model: str) -> bool:
    if model.lower().endswith(".json"):
        return True
    has_operators = re.search(r"[*+(:]", model) is not None
    if "/" in model:
        return os.access(model, os.F_OK) or not has_operators
    if has_operators or not Path(model).is_file():
        return False
    from graphtide.growth.model import RULES

    # A file that happens to be called "degree" must not stand in for the term.
    return model.strip().lower() not in RULES


def written_or_saved_model(text: str, load: Callable[[str], Any]) -> Callable[[Function], Function]:
    """Add ``--model``. The command receives an expression, or a saved model that is open."""

    def add(command: Function) -> Function:
        @option("--model EXPR", text, type=_Model())
        @functools.wraps(command)
        def opened(**values: Any) -> Any:
            if (model := values.get("model")) and _is_path(model):
                values["model"] = load(model)
            return command(**values)

        return opened

    return add


model_option = written_or_saved_model(
    "A law such as 'random + degree', or a .json file from fit -o. Default: search.",
    lambda path: gt.growth.GrowthFit.load(path),
)


@dataclass(frozen=True)
class _Preparing(Reading):
    seen_within: str | None
    connected: bool
    start: str | None

    def read(self, path: str | Path | list[str]) -> "gt.Network":
        net = super().read(path)
        # Dropping links can cut others off, so the delay comes second.
        if self.seen_within is not None:
            net = _announced(gt.growth.keep_recent(net, self.seen_within))
        if self.connected:
            net = _announced(gt.growth.delay_until_connected(net, start=self.start))
        return net

    def scan(self, path: str) -> "gt.Network | gt.io.Partitions":
        is_prepared = self.connected or self.seen_within is not None
        return self.read(path) if is_prepared else super().scan(path)


def _announced(net: "gt.Network") -> "gt.Network":
    assert net.origin is not None
    progress.note(net.origin.notes[-1])
    return net


def history_options(command: Function) -> Function:
    """``edge_options``, and the flags by which ``reading.read`` then prepares the history."""

    @option(
        "--seen-within DURATION",
        "Keep only links seen this close to the end: a number, or such as 60d or 2w.",
        section="Reading",
    )
    @switch("--connected", "Delay each link until one end has joined.", section="Reading")
    @edge_options
    @functools.wraps(command)
    def prepared(reading: Reading, connected: bool, **values: Any) -> Any:
        seen_within = values.pop("seen_within", None)
        if (connected or seen_within is not None) and values.get("like", "") is None:
            raise click.UsageError("--seen-within and --connected prepare a history. Give --like.")
        preparing = _Preparing(reading.options, seen_within, connected, values.get("start"))
        return command(reading=preparing, **values)

    return prepared
