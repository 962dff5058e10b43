"""Closure passes for homophily where nodes take their town from a partner. Can a fit tell?"""

from dataclasses import replace

import numpy as np
import polars as pl

from graphtide import Network, growth
from verification.study import histories_asked, print_table

NODES, TOWNS, INHERITS = 400, 8, 0.9
PRODUCT, MIXTURE = "product", "mixture"
FITTED = {
    PRODUCT: ("product(same(town))", "product(closure, same(town))"),
    MIXTURE: ("product(same(town))", "closure + product(same(town))"),
}


def history(form: str, homophily: float, seed: int) -> Network:
    """A tree whose newcomers mostly take their parent's town, and then links among its nodes."""
    rng = np.random.default_rng(seed)
    child = np.arange(1, NODES)
    parent, towns = rng.integers(child), rng.integers(TOWNS, size=NODES)
    for node in child[(rng.random(NODES - 1) < INHERITS) & (child >= 2 * TOWNS)]:
        towns[node] = towns[parent[node - 1]]
    # A frame to replay: only the count of its later links matters.
    pairs = rng.integers(NODES, size=(2, 2 * NODES))
    times = np.append(np.zeros(NODES - 1, int), np.arange(1, 2 * NODES + 1))
    frame = Network.from_arrays(range(NODES), *np.hstack([[child, parent], pairs]), times)
    same = f"same(town)^{homophily}"
    laws = {PRODUCT: f"product(closure^5, {same})", MIXTURE: f"0.7*closure + 0.3*product({same})"}
    like = replace(frame, attributes=pl.DataFrame({"town": towns}))
    return growth.simulate(laws[form], like=like, rng=rng)


def findings(homophily: float, histories: int) -> np.ndarray:
    """[history, form, model]: whether the fit finds an effect of the town, at the 5% level."""
    found = np.zeros((histories, len(FITTED), 2), bool)
    for seed in range(histories):
        for place, (form, models) in enumerate(FITTED.items()):
            net = history(form, homophily, seed)
            fits = (growth.fit(net, model, profiles=False) for model in models)
            found[seed, place] = [
                each.parameter("product", "same(town)").is_clear() for each in fits
            ]
    return found


if __name__ == "__main__":
    count = histories_asked(__doc__, 200)
    print_table(
        ("Closure acts as a", "True homophily", "Found by `same` alone", "Found beside closure"),
        (
            (form, homophily, *(f"{share:.1%}" for share in shares))
            for homophily in (0.0, 0.7)
            for form, shares in zip(FITTED, findings(homophily, count).mean(axis=0), strict=True)
        ),
    )
