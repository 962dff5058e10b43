"""Two simulated days of BGP updates, with outages planted among things that resemble them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

START, SPAN, PEERS = 1_125_273_600, 2 * 86_400, 6


@dataclass(frozen=True)
class World:
    updates: pl.DataFrame | list[pl.DataFrame]
    troubles: pl.DataFrame
    """Every disturbance of a subnet: ``subnet``, ``start``, ``end``, and whether it was ``out``."""

    def reports(self, count: int, seed: int) -> pl.DataFrame:
        """People are asked about disturbances at random, and one in ten answers wrongly."""
        rng = np.random.default_rng([seed, 1])
        asked = self.troubles[rng.choice(self.troubles.height, count, replace=False)]
        return asked.select(
            "subnet",
            time=pl.col("start") + (pl.col("end") - pl.col("start")) * pl.Series(rng.random(count)),
            out=pl.col("out") ^ pl.Series(rng.random(count) < 0.1),
        )


def plant(seed: int, providers: int = 60, traps: bool = True, origins: bool = False) -> World:
    """Worlds differ in how long outages and harmless losses last, so no one cut suits them all.

    ``traps`` adds covering prefixes and lost sessions. ``origins`` makes the paths AS paths.
    """
    rng = np.random.default_rng(seed)
    outage_length, harmless_length = np.exp(rng.uniform(np.log([1800, 120]), np.log([14400, 3600])))
    rows, troubles, names, owners = [], [], [], {}

    def disturb(subnets, start, length, peers, out, exploring, flaps=1):
        for name in subnets:
            troubles.append((name, start, start + length, out))
            for peer in peers:
                for begin in start + np.arange(flaps) * length / flaps:
                    gone = begin + rng.uniform(5, 60)
                    for hop in range(rng.poisson(exploring)):
                        rows.append((rng.uniform(begin, gone), name, "A", peer, f"detour {hop}"))
                    back = begin + length / flaps / (2 if flaps > 1 else 1)
                    rows.append((gone, name, "W", peer, None))
                    rows.append((max(gone, back) + rng.uniform(1, 30), name, "A", peer, "usual"))

    def some(low, high):
        return rng.permutation(PEERS)[: rng.integers(low, high + 1)].tolist()

    for provider in range(providers):
        six = provider % 5 == 0
        form = f"2001:db8:{provider + 1:x}{{:02x}}::/48" if six else f"10.{provider}.{{}}.0/24"
        own = [form.format(2 * part) for part in range(rng.integers(2, 16))]
        covered = traps and not six and rng.random() < 0.25
        cover = [f"10.{provider}.0.0/16"] if covered else []
        names += own + cover
        owners |= dict.fromkeys(own + cover, 64512 + provider)
        for slot in range(4):
            start = (slot + rng.uniform(0.02, 0.4)) * SPAN / 4
            kind = rng.choice(
                ["outage", "harmless", "flap", "transit", "calm"], p=[0.15, 0.25, 0.1, 0.15, 0.35]
            )
            typical = harmless_length if kind == "harmless" else outage_length
            length = float(np.clip(typical * rng.lognormal(0, 0.8), 90, SPAN / 8))
            hit = [name for name in own if rng.random() < (0.8 if kind == "outage" else 0.35)]
            if kind == "outage":
                # A route may stay stuck at one peer.
                peers = some(5, 5) if rng.random() < 0.2 else range(PEERS)
                disturb(hit + cover, start, length, peers, True, rng.uniform(0.3, 2))
            elif kind == "harmless":
                length = outage_length if covered else length
                disturb(hit, start, min(length, SPAN / 8), range(PEERS), False, rng.uniform(0, 1.2))
            elif kind == "flap":
                flaps = int(rng.integers(4, 12))
                disturb(hit[:2], start, flaps * 150.0, some(3, 6), False, 0.5, flaps)
            elif kind == "transit":
                disturb(hit, start, length, some(1, 4), False, 1.0)

    rows += [(0.0, name, "B", peer, "usual") for name in names for peer in range(PEERS)]
    rows.append((float(SPAN), names[0], "A", 0, "usual"))
    for peers in [range(PEERS), range(PEERS), some(1, 1), some(1, 2)] if traps else []:
        start = rng.uniform(0.05, 0.9) * SPAN
        rows = _reset(rows, set(peers), start, start + rng.uniform(300, 2400), rng)
    updates = pl.DataFrame(rows, schema=["time", "subnet", "event", "peer", "path"], orient="row")
    if origins:
        origin = pl.col("subnet").replace_strict(owners)
        via = pl.col("path").str.extract(r"(\d+)").fill_null("99")
        updates = updates.with_columns(
            path=pl.when(pl.col("event") != "W").then(pl.format("{} {}", via, origin))
        )
    planted = pl.DataFrame(troubles, schema=["subnet", "start", "end", "out"], orient="row")
    return World(
        updates.with_columns(pl.col("time") + START).sort("time"),
        planted.with_columns(pl.col("start", "end") + START),
    )


def _reset(rows, peers, start, end, rng):
    """The peers withdraw all they hold, fall silent, and then send what they hold by then.

    The loss of every session is declared, since nothing else would tell it from an outage.
    """
    rows = sorted(rows, key=lambda row: row[0])
    kept = [row for row in rows if row[3] not in peers or not start <= row[0] < end + 60]
    for time, limit, event in ((start, start, "W"), (end, end + 60, "A")):
        latest = {(row[1], row[3]): row for row in rows if row[0] < limit and row[3] in peers}
        held = [row for row in latest.values() if row[2] != "W"]
        kept += [(time + rng.uniform(0, 60), row[1], event, row[3], row[4]) for row in held]
    return kept + [(start, None, "reset", None, None)] * (len(peers) == PEERS)
