"""Links from states alone, with the model left to be chosen, on systems that no model describes."""

from functools import partial

import numpy as np
from sklearn.metrics import average_precision_score

from graphtide.reconstruction import Readings, Reconstruction, reconstruct
from verification import systems
from verification.study import print_table

CASES = {
    "Genes": systems.genes,
    "Genes, twice the noise": partial(systems.genes, noise=0.12),
    "Genes, no hubs": partial(systems.genes, hubs=False),
    "Linear, hidden drivers": systems.driven,
    "Brain": systems.brain,
    "Brain, 50 regions": partial(systems.brain, nodes=50),
    "Brain, a shared signal": partial(systems.brain, shared=0.7),
    "Brain, 2,400 rows": partial(systems.brain, rows=2400),
    "Brain, read 12 times as often": partial(systems.brain, rows=1200, every=0.25),
    "No links, slow": systems.unlinked,
    "No links, random walks": partial(systems.unlinked, memory=1),
    "No links, noisy short runs": partial(systems.unlinked, rows=21, runs=10, noise=1),
}


def as_readings(runs: np.ndarray) -> Readings:
    states = np.vstack(runs)
    restarts = tuple(range(len(runs[0]), len(states), len(runs[0])))
    return Readings(tuple(map(str, range(states.shape[1]))), states, states * np.nan, restarts)


def as_matrix(found: Reconstruction, field: str = "probability") -> np.ndarray:
    place = {name: at for at, name in enumerate(found.nodes)}
    matrix = np.zeros((len(place), len(place)))
    for link in found.links:
        matrix[place[link.source], place[link.target]] = getattr(link, field)
    return matrix


def by_pair(links: np.ndarray, scores: np.ndarray, directed: bool) -> tuple[np.ndarray, np.ndarray]:
    if directed:
        pairs = ~np.eye(len(links), dtype=bool)
        return links[pairs], scores[pairs]
    pairs = np.triu_indices(len(links), 1)
    return (links | links.T)[pairs], np.maximum(scores, scores.T)[pairs]


def study(system, seeds, model: str = "auto") -> dict:
    models, areas, pairs = set(), [], []
    for seed in seeds:
        links, runs = system(seed)
        found = reconstruct(as_readings(runs), model=model, rng=seed)
        pairs.append(by_pair(links, as_matrix(found), found.directed))
        areas.append(average_precision_score(*pairs[-1]) if links.any() else np.nan)
        models.add(found.model)
    true, probability = np.hstack(pairs)
    sure, likely = probability > 0.9, (probability > 0.5) & (probability <= 0.9)
    return {
        "models": sorted(models),
        "AUPR": round(float(np.mean(areas)), 2),
        "sure": (int(true[sure].sum()), int(sure.sum())),
        "likely": (int(true[likely].sum()), int(likely.sum())),
    }


if __name__ == "__main__":
    rows = ((name, study(system, range(10, 13))) for name, system in CASES.items())
    print_table(
        ["System", "Model chosen", "AUPR", "True, above 0.9", "True, from 0.5 to 0.9"],
        (
            [name, ", ".join(row["models"]), row["AUPR"]]
            + ["{} of {}".format(*row[band]) for band in ("sure", "likely")]
            for name, row in rows
        ),
    )
