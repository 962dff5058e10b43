"""The errors that a user can mend. Anything else that is raised is a fault in graphtide."""


class InputError(ValueError):
    """Bad input or usage. The message says where, why, and what to do about it."""

    def __init__(
        self, cause: str, *, mend: str = "", file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause, self.mend, self.file, self.line = cause, mend, file, line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        cause = f"{place}: {self.cause}" if place else self.cause
        return f"{cause.rstrip('.')}. {self.mend}".rstrip()


class UnsuitableError(InputError):
    """The input is sound, but this analysis cannot be done on it."""


class WriteError(OSError):
    """An output could not be written, as on a full disk. ``filename`` is the output's own."""

    def __str__(self) -> str:
        return (
            f"{self.filename}: it could not be written ({self.strerror}). "
            "Free some space, or choose another place."
        )
