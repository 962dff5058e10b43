"""Two more kinds of simulated world, built in other ways than ``planted_outages``."""

import numpy as np
import polars as pl

from verification.planted_outages import SPAN, START, World

_COLUMNS = ["time", "subnet", "event", "peer", "path"]


def route(seed: int, networks: int = 150, transits: int = 15) -> World:
    """Parts of a small Internet fail, and the updates follow from what each peer can still reach.

    Most networks have one or two prefixes, and half have a second provider. Repair times have
    heavy tails. A subnet is out when a fault cuts it off from every peer. A session's bounce, an
    idle prefix's withdrawal and a prefix's retirement harm nobody. Odd seeds have no table dump.
    """
    rng = np.random.default_rng([seed, 2])
    peers = int(rng.integers(3, 13))
    owner = np.repeat(np.arange(networks), np.minimum(rng.zipf(1.8, networks), 24))
    names = [f"10.{at // 128}.{2 * (at % 128)}.0/24" for at in range(len(owner))]
    providers = rng.integers(transits, size=(networks, 2))
    single = rng.random(networks) < 0.5
    providers[single, 1] = providers[single, 0]
    providers = providers[owner]
    repair, pause = np.exp(rng.uniform(np.log([1200, 200]), np.log([10_000, 1800])))

    faults = []
    rates = {
        "link": 50,
        "transit": 3,
        "site": 25,
        "peering": 10,
        "bounce": 60,
        "idle": 120,
        "retired": 8,
    }
    for kind, count in rates.items():
        for _ in range(rng.poisson(count * rng.uniform(0.5, 1.5))):
            # Which peers lose which prefixes, through which of their two providers.
            cut = np.zeros((peers, len(owner), 2), bool)
            network, transit = rng.integers(networks), rng.integers(transits)
            own, length = np.flatnonzero(owner == network), repair * rng.weibull(0.7) + 60
            if kind == "link":
                cut[:, own] = providers[own] == providers[own[0], rng.integers(2)]
            elif kind == "transit":
                cut[:] = providers == transit
            elif kind == "site":
                cut[:, rng.choice(own, rng.integers(1, len(own) + 1))] = True
            elif kind == "peering":
                cut[rng.permutation(peers)[: rng.integers(1, peers)]] = providers == transit
            elif kind == "bounce":
                cut[:, own], length = True, rng.uniform(40, 240)
            else:
                # A network's first prefix is always in use.
                cut[:, rng.choice(np.flatnonzero(np.diff(owner) == 0) + 1)] = True
                length = pause * rng.pareto(2) + 60 if kind == "idle" else SPAN
            start = rng.uniform(0.01, 0.99) * SPAN
            faults.append(
                (start, min(start + length, SPAN), cut, kind in ("link", "transit", "site"))
            )

    def path(peer, at, choice):
        return f"{100 + peer} {200 + providers[at, choice]} {64512 + owner[at]}"

    def chosen(cuts):
        """Each peer's provider for each prefix, or -1."""
        return np.where(cuts.all(axis=2), -1, cuts[:, :, 0] > 0)

    cuts, troubles = np.zeros((peers, len(owner), 2), int), []
    held, told = chosen(cuts), np.zeros((peers, len(owner)))
    rows = [(0.0, names[at], "B", peer, path(peer, at, 0)) for peer, at in np.ndindex(held.shape)]
    rows = [] if seed % 2 else rows
    steps = [(start, 1, cut) for start, _, cut, _ in faults]
    steps += [(end, -1, cut) for _, end, cut, _ in faults if end < SPAN]
    for time, sign, cut in sorted(steps, key=lambda step: step[0]):
        cuts += sign * cut
        now = chosen(cuts)
        for peer, at in np.argwhere(now != held).tolist():
            when, choice = max(time, told[peer, at]) + rng.uniform(1, 15), now[peer, at]
            # A peer tries its other provider before it gives up.
            if choice < 0 and providers[at, 0] != providers[at, 1]:
                rows.append((when, names[at], "A", peer, path(peer, at, 1 - held[peer, at])))
                when += 30
            news = ("W", peer, None) if choice < 0 else ("A", peer, path(peer, at, choice))
            rows.append((when, names[at], *news))
            told[peer, at] = when
        held = now
    for start, end, cut, harmful in faults:
        lost = cut.all(axis=2)
        for at in np.flatnonzero(lost.any(axis=0)):
            troubles.append((names[at], start, end, harmful and bool(lost[:, at].all())))
    return World(
        _frame(rows, _COLUMNS, "time"),
        _frame(troubles, ["subnet", "start", "end", "out"], "start", "end"),
    )


def storm(seed: int, subnets: int = 400) -> World:
    """A storm takes out towns over some hours, while every route also comes and goes by itself.

    There are two to four peers and no AS paths. The log is two files, with an hour missing.
    """
    rng = np.random.default_rng([seed, 3])
    peers, landfall = int(rng.integers(2, 5)), rng.uniform(0.2, 0.5) * SPAN
    names = [f"2001:db8:{at + 1:x}::/48" for at in range(subnets)]
    town = rng.integers(subnets // 3, size=subnets)
    struck = rng.random(subnets) < rng.uniform(0.2, 0.6)
    fails = landfall + rng.gamma(2, 7200, subnets)
    lasts = rng.gamma(1.2, rng.uniform(2, 8) * 3600, subnets) + 120
    rows = [(0.0, name, "B", peer, None) for name in names for peer in range(peers)]
    troubles, usual = [], rng.uniform(200, 1200)
    for at, name in enumerate(names):
        starts = rng.uniform(60, SPAN, rng.poisson(rng.gamma(0.5, 3)))
        losses = [(start, start + rng.exponential(usual) + 30, False) for start in starts]
        if struck[town[at]]:
            start, end = fails[town[at]], fails[town[at]] + lasts[town[at]]
            losses = [loss for loss in losses if not start - 3600 < loss[0] < end]
            losses.append((start, end + rng.exponential(600), True))
        free = 0.0
        for start, end, out in sorted(losses):
            if free < start < SPAN:
                troubles.append((name, start, min(end, SPAN), out))
                free = end + 30
                for peer in range(peers):
                    if out or rng.random() < 0.8:
                        rows.append((start + rng.uniform(0, 20), name, "W", peer, None))
                        rows.append((end + rng.uniform(0, 20), name, "A", peer, None))
    log, gap = _frame(rows, _COLUMNS, "time"), START + rng.uniform(0.1, 0.9) * SPAN
    time = pl.col("time")
    files = [log.filter(time < gap), log.filter(time.is_between(gap + 3600, START + SPAN))]
    return World(files, _frame(troubles, ["subnet", "start", "end", "out"], "start", "end"))


def _frame(rows, columns, *times):
    frame = pl.DataFrame(rows, schema=columns, orient="row", infer_schema_length=None)
    return frame.with_columns(pl.col(times) + START).sort(times[0])
