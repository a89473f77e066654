"""The rows of a point layer, which may or may not be the readings of soundings."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ..core.derived import with_current_levels, with_result
from ..core.errors import CptError, Need, some_of
from ..core.fields import INTERPRETED_FIELDS
from ..core.progress import Progress
from ..core.soundings import REQUIRED_FIELDS, Soundings, synthetic_to_leave_out
from ..core.table import Array, Columns, filled
from ..core.translation import tr
from .interpret import interpreted, up_to_date


@dataclass(frozen=True)
class Rows:
    """Columns and positions. If they are readings, `soundings` has them too, in the same order."""

    columns: Columns
    xy: Array
    soundings: Soundings | None = None

    @classmethod
    def of(cls, columns: Columns, xy: Array, progress: Progress) -> Rows:
        """From a layer's columns, with whatever derives from edited fields brought up to date."""
        if not columns.keys() >= set(REQUIRED_FIELDS):
            return cls(with_current_levels(columns, progress), xy)
        soundings = Soundings.from_readings(columns, xy, progress)
        return cls.of_soundings(up_to_date(soundings, progress))

    @classmethod
    def of_soundings(cls, soundings: Soundings) -> Rows:
        """A row per reading, at its sounding's position."""
        return cls(soundings.columns, soundings.xy[soundings.hole], soundings)

    def __len__(self) -> int:
        return len(self.xy)

    def having(self, fields: Collection[str], progress: Progress) -> Rows:
        """With these fields, interpreting raw readings if that supplies them."""
        rows = self
        if self.soundings:
            soundings = up_to_date(self.soundings, progress)
            if wanted := (set(fields) - soundings.columns.keys()) & INTERPRETED_FIELDS:
                soundings = interpreted(soundings, progress.part(0, 0), wanted)
            rows = self if soundings is self.soundings else Rows.of_soundings(soundings)
        if missing := [name for name in fields if name not in rows.columns]:
            need = Need.STRATIGRAPHIC_DEPTH if "z_strat" in missing else None
            raise CptError(
                tr("The layer has no field named {names}.", names=some_of(missing)), need=need
            )
        if texts := [name for name in fields if rows.columns[name].dtype == object]:
            raise CptError(tr("The field {names} must hold numbers.", names=some_of(texts)))
        return rows

    def with_columns(self, columns: Mapping[str, Array]) -> Rows:
        """With these added or replaced. Unlike `with_result`, it drops nothing."""
        if self.soundings:
            return Rows.of_soundings(self.soundings.with_columns(columns))
        return Rows({**self.columns, **columns}, self.xy)

    def with_result(self, result: Columns, progress: Progress) -> Rows:
        """With a tool's fields, and without those that they put out of date."""
        if self.soundings:
            return Rows.of_soundings(self.soundings.with_result(result, progress))
        return Rows(with_result(self.columns, result, progress), self.xy)

    @property
    def elevation(self) -> Array:
        """In metres: as stated, or else the ground level less the depth."""

        def numbers(name: str) -> Array:
            return self.columns.get(name, np.full(len(self), np.nan))

        return filled(numbers("elevation"), numbers("ground_level") - numbers("depth"))

    @property
    def is_soil(self) -> Array:
        """False for readings in a pre-drilled hole, or with no resistance."""
        return self.soundings.in_soil if self.soundings else np.ones(len(self), dtype=bool)

    def to_learn_from(self, progress: Progress) -> Array:
        """Which rows are in soil, and not synthetic ones among measured ones."""
        synthetic = self.columns.get("synthetic", np.zeros(len(self)))
        return np.asarray(self.is_soil & ~synthetic_to_leave_out(synthetic, progress))
