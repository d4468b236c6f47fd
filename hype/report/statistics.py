"""Effects, intervals and t-tests over seeds."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    value: float
    null: float = 0.0
    low: float = math.nan  # of the 95% interval
    high: float = math.nan
    p: float = math.nan  # two-sided, against `null`; NaN where seeds are too few to tell

    @property
    def p_greater(self) -> float:
        """One-tailed: that the value exceeds `null`."""
        return self.p / 2 if self.value > self.null else 1 - self.p / 2


def estimate(ours: np.ndarray, rival: np.ndarray | None = None, null: float = 0.0) -> Estimate:
    """The mean of `ours`, less that of `rival` if there is one: Student's t, or Welch's for two samples."""
    samples = [ours] if rival is None else [ours, rival]
    value = float(ours.mean() - (0 if rival is None else rival.mean()))
    if min(map(len, samples)) < 2 or not math.isfinite(value):
        return Estimate(value, null)
    if not any(np.ptp(sample) for sample in samples):
        # Without spread t is infinite, which two seeds cannot justify. Count the arrangements instead.
        orders = 2 ** len(ours) if rival is None else math.comb(len(ours) + len(rival), len(ours))
        tied = math.isclose(value, null, abs_tol=1e-12)
        return Estimate(null if tied else value, null, value, value, 1.0 if tied else 2 / orders)
    variances = [sample.var(ddof=1) / len(sample) for sample in samples]
    freedom = sum(variances) ** 2 / sum(v**2 / (len(s) - 1) for v, s in zip(variances, samples, strict=True))
    error = math.sqrt(sum(variances))
    reach = error * float(stdtrit(freedom, 1 - ALPHA / 2))
    p = 2 * float(stdtr(freedom, -abs(value - null) / error))
    return Estimate(value, null, value - reach, value + reach, p)
