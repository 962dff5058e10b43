"""What ``build`` returns."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from graphtide.report._headlines import Headline
from graphtide.report._lookup import Lookup
from graphtide.report._page import Page
from graphtide.report._picture import Picture
from graphtide.report._sample import Sample
from graphtide.results import Result


@dataclass(frozen=True, repr=False)
class Report(Page):
    """A finished page, and the results behind it by name."""

    results: dict[str, Result]
    seed: int
    headlines: tuple[Headline, ...]
    """The first screen's findings: each a ``claim``, its ``sureness`` and the ``evidence``."""
    picture: Picture | None
    lookup: Lookup | None
    anonymous: bool
    sample: Sample | None
    """The beginning of a very large history, on which its law was learnt."""
    _template: ClassVar[str] = "report.html"

    def findings(self) -> list[str]:
        """All the findings in full, as text."""
        return [
            "\n".join([f"{each.lead} {each.text}".strip(), *(f"  - {item}" for item in each.items)])
            for each in self._findings()
        ]

    def summary(self) -> str:
        return "\n".join(self.findings())

    def to_dict(self) -> dict[str, Any]:
        results = {name: result.to_dict() for name, result in self.results.items()}
        sample = self.sample.to_dict() if self.sample else None
        told = {"headlines": list(map(asdict, self.headlines)), "findings": self.findings()}
        return told | {"seed": self.seed, "sample": sample} | results

    def _footer(self) -> str:
        hidden = " Names are left out, and nodes are numbered at random." * self.anonymous
        return f"{super()._footer()} The seed {self.seed} gives this page again.{hidden}"
