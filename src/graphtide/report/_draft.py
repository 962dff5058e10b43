"""A report while it is being made."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from graphtide.core import progress
from graphtide.core.errors import UnsuitableError
from graphtide.report._headlines import Headline, headlines_of, of_unsuited
from graphtide.report._page import Finding, Section
from graphtide.results import Result, Text

Analysis = TypeVar("Analysis", bound=Result)


@dataclass
class Draft:
    results: dict[str, Result] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    headlines: list[Headline] = field(default_factory=list)

    def attempt(
        self,
        name: str,
        heading: tuple[str, str],
        analyse: Callable[[], Analysis],
        lay_out: Callable[[Analysis], Section],
    ) -> Analysis | None:
        """Add an analysis, or the reason why it does not suit, and tell what it found at once."""
        try:
            self.results[name] = result = analyse()
        except UnsuitableError as error:
            self.sections.append(_unsuited(*heading, error, is_main=name == "growth"))
            self._tell(of_unsuited(heading[0], error.cause))
            return None
        self.sections.append(lay_out(result))
        self._tell(headlines_of(name, self.results))
        return result

    def _tell(self, found: list[Headline]) -> None:
        self.headlines.extend(found)
        for each in found:
            progress.note(str(each))


def _unsuited(anchor: str, title: str, error: UnsuitableError, *, is_main: bool) -> Section:
    # Without its file, whose folder is not for a page.
    reason = f"This could not be done, because {UnsuitableError(error.cause, hint=error.hint)}"
    findings = [Finding("No growth law.", reason)] if is_main else []
    return Section(anchor, title, [Text(reason, "caution")], findings)
