"""Effects that a user writes."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graphtide.core.errors import InputError
from graphtide.events.model.effect import Candidates, Effect, Setting, Values, plain_rule
from graphtide.events.model.effects import RULES
from graphtide.events.model.formula import effect_of, parse

_BUILT_IN = frozenset({*RULES, "product", "log", "random"})


def add_effect(
    name: str, function: Callable[..., Any], uses: Sequence[str] = (), meaning: str = ""
) -> None:
    """Make ``name`` an effect in formulas, for as long as this process runs.

    Args:
        name: Lower-case letters, digits and underscores.
        function: Takes arrays with a value a candidate: the source, the target, the time, and then
            each of ``uses``. It returns the effect's values. Nodes are indices into the network's
            labels, and -1 is a newcomer.
        uses: Other effects, through which it sees the earlier events.
        meaning: What raises it by one, for a fit's sentences.

    Examples:
        >>> import graphtide as gt
        >>> def owed(source, target, time, heard, sent):
        ...     return heard > sent
        >>> gt.events.add_effect("owed", owed, ["reciprocity(inf)", "inertia(inf)"], "a debt")
        >>> net = gt.Network.from_arrays("abc", [0, 1, 2, 0, 1], [1, 0, 0, 2, 2], directed=True)
        >>> gt.events.fit(net, "owed", candidates="all").parameters[0].term
        'owed'
    """
    if name in _BUILT_IN or not re.fullmatch("[a-z_][a-z0-9_]*", name):
        raise InputError(f"an effect cannot be named {name!r}", hint="Give a new lower-case name.")
    formulas = list(map(parse, [uses] if isinstance(uses, str) else uses))
    if any(formula.keys() != {"target"} for formula in formulas):
        raise InputError(f"{name} cannot use a role", hint="Name only the effects.")
    terms = [term for formula in formulas for term in formula["target"]]
    if any(re.search(rf"\b{name}\b", term.effect) for term in terms):
        raise InputError(f"{name} cannot use itself", hint="Give it another name.")

    def make(setting: Setting) -> Effect:
        others = [effect_of(term, setting) for term in terms]

        def values(rows: Candidates) -> Values:
            # Copies, since other effects read the same arrays.
            given = (rows.source, rows.target, rows.time[rows.choice])
            arrays = [*map(np.array, given), *(np.array(e.values(rows), float) for e in others)]
            found = np.asarray(function(*arrays))
            if found.shape != rows.choice.shape or found.dtype.kind not in "biuf":
                hint = "Return an array of numbers as long as those that it is given."
                raise InputError(f"{name} does not give one number a candidate", hint=hint)
            return found.astype(np.float64)

        return Effect(values, tuple(need for each in others for need in each.needs))

    RULES[name] = plain_rule(name, make, meaning or f"each unit of {name}", of_pairs=False)
