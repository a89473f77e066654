"""How long work reports its progress and assumptions, and learns of cancellation."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Protocol

from .errors import CancelledError


class Listener(Protocol):
    """Whoever shows the work to the user. Worker threads call it too."""

    def show_progress(self, fraction: float) -> None: ...
    def show_note(self, text: str, is_warning: bool) -> None: ...
    def is_cancelled(self) -> bool: ...


@dataclass(frozen=True)
class Progress:
    """One stretch of a run. All stretches share `notes`, which the report repeats."""

    listener: Listener | None = None
    start: float = 0.0
    span: float = 1.0
    notes: list[str] = field(default_factory=list)

    def part(self, start: float, end: float) -> Progress:
        return replace(self, start=self.start + start * self.span, span=(end - start) * self.span)

    def check(self) -> None:
        if self.listener and self.listener.is_cancelled():
            raise CancelledError("Cancelled. No output was written.")

    def update(self, fraction: float) -> None:
        if self.listener:
            self.listener.show_progress(self.start + fraction * self.span)
        self.check()

    def note(self, text: str) -> None:
        self._tell(text, is_warning=False)

    def warn(self, text: str) -> None:
        self._tell(text, is_warning=True)

    def _tell(self, text: str, is_warning: bool) -> None:
        if text not in self.notes:
            self.notes.append(text)
            if self.listener:
                self.listener.show_note(text, is_warning)
