"""A holdout of the latest rows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _frames, _outcomes, _tuplewise


def holdout_by(
    times: Any, fraction: float = 0.2, qid: ArrayLike | None = None
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The positions of the training rows, and of the latest `fraction` by `times`, as --holdout-by.

    `times` are numbers or dates. Rows of one time stay together, and so do those of one query,
    which is as late as its last row. A search takes the result as `cv=[holdout_by(...)]`.
    """
    columns = [_frames.column("times", times)]
    if qid is not None:
        columns.append(("qid", _outcomes.groups(qid)))
    is_held = _tuplewise.latest_rows(columns, fraction)
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)
