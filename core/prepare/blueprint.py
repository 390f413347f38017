"""From a patient's values to a learner's columns: learned from training rows, then replayed."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.prepare.gaps import GapModel, learn_gaps
from core.problems import refusal
from core.schema import Schema

NUMBER = -1
FLAG_SCALE = 0.5  # the same for every level, so that a rare one is not magnified


@dataclass(frozen=True)
class Blueprint:
    """Column k shows variable `variable[k]`: a number, or a flag for one of its levels.

    Columns follow the variables' names, so the order of a file's columns changes nothing.
    """

    variable: Integers
    level: Integers
    lowest: Floats
    highest: Floats
    centre: Floats
    scale: Floats
    whole: Flags
    gaps: GapModel

    def fill(self, values: Floats) -> Floats:
        """`values` with each gap estimated, as a value that could have been typed."""
        columns = _spread(values, self.variable, self.level)
        rows = np.flatnonzero(np.isnan(columns).any(axis=1))
        if not len(rows):
            return values
        estimates, filled = self.gaps.estimates(columns[rows]), values.copy()
        for variable in np.unique(self.variable[np.isnan(columns).any(axis=0)]):
            own = np.flatnonzero(self.variable == variable)
            gaps = np.isnan(values[rows, variable])
            filled[rows[gaps], variable] = self._as_typed(estimates[gaps][:, own], own)
        return filled

    def design(self, values: Floats) -> Floats:
        """Patients x columns. A number beyond the training range counts as that range's end."""
        columns = _spread(self.fill(values), self.variable, self.level)
        columns = (columns.clip(self.lowest, self.highest) - self.centre) / self.scale
        # Rounding makes the result the same wherever a column's zero happens to be.
        return columns.astype(np.float32)

    def _as_typed(self, estimates: Floats, own: Integers) -> Floats:
        first = own[0]
        if self.level[first] != NUMBER:
            if len(own) == 1:  # two levels: the flag is for the second
                return (estimates[:, 0] > 0.5).astype(float)
            return self.level[own][estimates.argmax(axis=1)].astype(float)
        decimals = (
            0 if self.whole[first] else max(0, 2 - int(np.floor(np.log10(self.scale[first]))))
        )
        return estimates[:, 0].round(decimals).clip(self.lowest[first], self.highest[first])


def learn_blueprint(
    schema: Schema, values: Floats, gaps_from_others: bool = True
) -> tuple[Blueprint, dict[str, str]]:
    """The blueprint, and the variables that say nothing in these rows, each with the reason."""
    pairs: list[tuple[int, int]] = []
    left_out, first_with = {}, dict[bytes, str]()
    for index in sorted(range(len(schema.variables)), key=schema.names.__getitem__):
        variable, cells = schema.variables[index], values[:, index]
        seen = np.unique(cells[~np.isnan(cells)])
        twin = first_with.setdefault(np.nan_to_num(cells, nan=np.inf).tobytes(), variable.name)
        if len(seen) < 2:
            left_out[variable.name] = "the same for everyone" if len(seen) else "empty"
        elif twin != variable.name:
            left_out[variable.name] = f'a copy of "{twin}"'
        elif not variable.levels:
            pairs.append((index, NUMBER))
        else:
            pairs += [(index, int(level)) for level in ([1] if len(variable.levels) == 2 else seen)]
    if not pairs:
        raise refusal(
            "No predictor varies among the training patients.", "Choose other predictors."
        )
    shown, level = np.array(pairs).T.copy()
    columns, is_flag = _spread(values, shown, level), level != NUMBER
    blueprint = Blueprint(
        variable=shown,
        level=level,
        lowest=np.nanmin(columns, axis=0),
        highest=np.nanmax(columns, axis=0),
        centre=np.nanmean(columns, axis=0),
        scale=np.where(is_flag, FLAG_SCALE, np.nanstd(columns, axis=0)),
        whole=np.nanmax(columns % 1, axis=0) == 0,
        gaps=learn_gaps(columns, is_flag.tolist(), gaps_from_others),
    )
    return blueprint, left_out


def _spread(values: Floats, variable: Integers, level: Integers) -> Floats:
    columns, flags = values[:, variable], level != NUMBER
    codes = columns[:, flags]
    columns[:, flags] = np.where(np.isnan(codes), np.nan, codes == level[flags])
    return columns
