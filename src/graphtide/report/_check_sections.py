"""The sections that check a law against the history."""

from dataclasses import replace

from graphtide.growth import Goodness, Twins
from graphtide.report._page import Block, Finding, Folded, Section
from graphtide.results import Figure, Text
from graphtide.results.text import percent

CHOICES = ("attachment", "Who gets chosen")
TWINS = ("twins", "Real and simulated")
_MUCH_COPIED = 0.1


def who_gets_chosen(goodness: Goodness) -> Section:
    def part(*, by_degree: bool) -> Goodness:
        wanted = (each for each in goodness.comparisons if (each.trait == "degree") == by_degree)
        return replace(goodness, comparisons=tuple(wanted))

    others = Figure(part(by_degree=False).plot, "Observed and fitted choices.")
    blocks: list[Block] = [
        Text(
            "How much more often than by blind choice a node was picked, by the partners that it "
            "had at the time. A rising line means that well-linked nodes are picked more. Where "
            "the dots lie well outside the band, the law is wrong."
        ),
        Figure(part(by_degree=True).plot, "Observed and fitted attachment by degree."),
        goodness.verdict(),
        Folded("The same check by other traits", [others]),
    ]
    return Section(*CHOICES, blocks)


def real_and_simulated(twins: Twins) -> Section:
    matched, misses = twins.outcome(guided=False)
    guided_matches, guided_misses = twins.outcome(guided=True)
    text = "Twins are networks grown by this law."
    if (matched or guided_matches) and twins.copied_share > _MUCH_COPIED:
        text += (
            f" They copy the {percent(twins.copied_share)} of links that show no choice, which "
            "flatters them."
        )
    if twins.guidance:
        text += (
            f" The law was chosen to bring them close on {twins.named(twins.guides)}, so a match "
            "there is no independent test."
        )
        if missed := [name for name in twins.guides if twins.verdicts().get(name)]:
            is_all = len(missed) == len(twins.guides) > 1
            text += f" Even so, they miss on {'each of those' if is_all else twins.named(missed)}."
    they = " On the other statistics, they" if twins.guidance else " They"
    if matched:
        text += f"{they} match the real one on {twins.named(matched)}"
        text += ", but miss elsewhere:" if misses else "."
    else:
        text += f"{they} miss the real one on every measure:"
    opening = (
        f"The history was replayed {twins.count} times, with the same nodes arriving at the "
        "same times, and the law making every choice. If the law were the whole story, the "
        "real network would seldom leave the band of these twins, and never by far."
    )
    if "live_links" in twins.bands:
        opening += (
            " The twins' links also end and come back, at rates fitted to the real ones. Only "
            "the statistics that say “live” leave out the links that have ended."
        )
    blocks: list[Block] = [
        Text(opening),
        Figure(twins.plot, "The real statistics, and the twins' bands."),
    ]
    if twins.guidance:
        guided = [*twins.guidance_blocks(), twins.table(guided=True)]
        guided += (Text(miss, "caution") for miss in guided_misses)
        blocks += [
            Text(f"The law was tuned to {twins.named(twins.guides)}, so those are no test of it."),
            Folded("Statistics that guided the choice of the law", guided),
        ]
    others: list[Block] = [twins.table(guided=False), *(Text(miss, "caution") for miss in misses)]
    title = "Statistics that played no part in it" if twins.guidance else "The same in numbers"
    blocks.append(Folded(title, others))
    return Section(*TWINS, blocks, [Finding("How far to trust it.", text, misses)])
