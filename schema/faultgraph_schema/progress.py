"""How long jobs say where they are."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, message: str, fraction: float | None = None) -> None:
        """Hear of a step and the share of it that is done, or, with no share, of a remark."""


def silent(message: str, fraction: float | None = None) -> None:
    """The default listener, which shows nothing."""
