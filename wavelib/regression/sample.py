"""Read the x and y of a regression, dates included, and map x to [0, 1]."""

from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wavelib import _inputs
from wavelib._inputs import Floats, Integers, NanPolicy
from wavelib._sorting import sort_with_order

Times = NDArray[np.datetime64]
_SECOND = np.timedelta64(1, "s")


@dataclass(frozen=True)
class Clock:
    """Dates as seconds since an origin within the data, which keeps their finest digits."""

    origin: np.datetime64
    zone: tzinfo | None

    def seconds(self, values: ArrayLike, name: str) -> Floats:
        times, zone = _times(values, name)
        if times is None or (zone is None) != (self.zone is None):
            kind = "without" if self.zone is None else "with"
            raise TypeError(f"{name} must hold datetimes {kind} a time zone, as x does")
        whole = times.astype("datetime64[s]")
        return np.asarray((whole - self.origin) / _SECOND + (times - whole) / _SECOND)


@dataclass(frozen=True, eq=False)
class Sample:
    """The complete rows in order of x. Rows with equal x are in no particular order."""

    u: Floats  # x, mapped to [0, 1]
    y: Floats
    rows: Integers  # where each row stood in the input
    input_size: int
    ends: tuple[float, float]
    clock: Clock | None

    @classmethod
    def read(
        cls, x: ArrayLike, y: ArrayLike, domain: ArrayLike | None, nan_policy: NanPolicy
    ) -> "Sample":
        times, zone = _times(x, "x")
        clock = None
        if times is not None and times.size:
            clock = Clock(np.fmin.reduce(times, axis=None).astype("datetime64[s]"), zone)
            x = clock.seconds(x, "x")
            domain = None if domain is None else clock.seconds(domain, "domain")
        x, y = _inputs.numbers(x, "x"), _inputs.numbers(y, "y")
        rows = np.flatnonzero(_inputs.complete_rows(nan_policy, x=x, y=y))
        known = x[rows]
        if np.any(known[1:] < known[:-1]):
            known, order = sort_with_order(known)
            rows = order if rows.size == x.size else rows[order]
        low, high = _inputs.interval(domain, known)
        if known[0] < low or known[-1] > high:
            outside = np.count_nonzero((known < low) | (known > high))
            raise ValueError(f"x has {outside} value(s) outside the domain")
        return cls((known - low) / (high - low), y[rows], rows, x.size, (low, high), clock)

    def to_unit(self, t: ArrayLike) -> Floats:
        """Map points of the domain to [0, 1]."""
        points = _inputs.known_numbers(t if self.clock is None else self.clock.seconds(t, "t"), "t")
        low, high = self.ends
        if outside := np.count_nonzero((points < low) | (points > high)):
            start, end = self.from_unit(np.array([0.0, 1.0]))
            raise ValueError(f"t has {outside} value(s) outside the domain [{start}, {end}]")
        return np.asarray((points - low) / (high - low))

    def from_unit(self, u: Floats) -> NDArray[Any]:
        """Map [0, 1] to the caller's units. Zoned dates come back in UTC."""
        x = self.ends[0] * (1 - u) + self.ends[1] * u
        if self.clock is None:
            return x
        unit, ticks = ("ns", 1e9) if self.ends[1] - self.ends[0] < 1 else ("us", 1e6)
        return np.asarray(self.clock.origin + np.round(x * ticks).astype(f"timedelta64[{unit}]"))


def _times(values: Any, name: str) -> tuple[Times | None, tzinfo | None]:
    """Return dates, in UTC if they have a zone, and that zone; or None for anything else."""
    if zone := getattr(getattr(values, "dtype", None), "tz", None):
        return np.asarray(values, dtype=values.dtype.base), zone
    array = _inputs.as_array(values, name)
    if array.dtype.kind == "M":
        return array, None
    known = (entry for entry in array.flat if not _inputs.is_missing(entry))
    if array.dtype.kind != "O" or not isinstance(first := next(known, None), date | np.datetime64):
        return None, None
    zone = getattr(first, "tzinfo", None)
    moments = [_moment(entry, zone is not None, name) for entry in array.flat]
    return np.array(moments, dtype="datetime64").reshape(array.shape), zone


def _moment(entry: Any, zoned: bool, name: str) -> Any:
    if _inputs.is_missing(entry):
        return None
    if not isinstance(entry, date | np.datetime64):
        raise TypeError(f"{name} mixes dates with other values, such as {entry!r}")
    if zoned != (getattr(entry, "tzinfo", None) is not None):
        raise TypeError(f"{name} mixes datetimes with and without a time zone")
    moment: Any = entry
    moment = moment.astimezone(UTC).replace(tzinfo=None) if zoned else moment
    return getattr(moment, "asm8", moment)  # a pandas Timestamp keeps its nanoseconds there
