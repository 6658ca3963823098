"""The library's passes as Dask graphs. The messages are bytes that only the library reads."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed
from distributed import Client, futures_of, get_worker, wait

from .. import _tuplewise
from .._base import Floats
from ._partitions import Partition, Reader

SHARD = "shard"


class Engine:
    """What the library's driver calls. Dask keeps the shards, and makes a lost one again."""

    def __init__(
        self, client: Client, partitions: list[Partition], reader: Reader, n_jobs: int | None
    ) -> None:
        self._client = client
        self._partitions = partitions
        self._reader = once(reader)
        self._n_jobs = n_jobs
        self._shards: list[Delayed] = []
        self._exchanged: list[list[Delayed]] = []

    def survey(self, request: bytes) -> bytes:
        replies = self._on_partitions(_survey, once(request))
        [total] = self._keep(tree(_tuplewise.merge, replies)[-1])
        return bytes(total.compute(scheduler=self._client))

    def encode(self, request: bytes, width: int, shards: int | None) -> None:
        """Without a shuffle nothing runs yet. The next gathering reads each shard as it is made."""
        if shards is None:
            self._shards = self._on_partitions(_shard, once(request), width)
        else:
            frames = self._on_partitions(_frame, once(request), width)
            self._shards = self._keep(_shuffled(frames, width, shards))
            with self._client.as_current():
                wait(self._shards)

    def exchange(self, request: bytes) -> None:
        replies = self._on_shards(request, lambda _: [])
        # No shard needs the root, which has its own reply too.
        levels = tree(_tuplewise.merge, replies)[:-1]
        kept = iter(self._keep([node for level in levels for node in level]) if levels else [])
        self._exchanged = [[next(kept) for _ in level] for level in levels]

    def gather(self, request: bytes) -> bytes:
        replies = self._on_shards(request, self._others)
        total, *self._shards = self._keep(tree(_tuplewise.merge, replies)[-1] + self._shards)
        return bytes(total.compute(scheduler=self._client))

    def _others(self, place: int) -> list[Delayed]:
        """Each other shard is under just one of the siblings on this one's way up the tree."""
        siblings = [(level, (place >> depth) ^ 1) for depth, level in enumerate(self._exchanged)]
        return [level[sibling] for level, sibling in siblings if sibling < len(level)]

    def _on_shards(self, request: bytes, others: Callable[[int], list[Delayed]]) -> list[Delayed]:
        """Each task prefers its shard's worker, or Dask would move rows to even the loads."""
        sent = once(request)
        holders = self._client.who_has(futures_of(self._shards))
        replies = []
        for place, shard in enumerate(self._shards):
            with dask.annotate(workers=holders.get(shard.key, ()), allow_other_workers=True):
                replies.append(delayed(_answer)(shard, sent, others(place), self._n_jobs))
        return replies

    def _on_partitions(self, work: Callable[..., Any], *arguments: Any) -> list[Delayed]:
        task = delayed(work)
        return [task(self._reader, *one, *arguments, self._n_jobs) for one in self._partitions]

    def _keep(self, tasks: list[Delayed]) -> list[Delayed]:
        with warnings.catch_warnings():
            # A request can hold a matrix. Unlike scattered data, a graph outlives a lost worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return list(self._client.persist(tasks, optimize_graph=False))


def once(value: Any) -> Delayed:
    """A value that a graph holds once, however many tasks take it."""
    held: Delayed = delayed(value, name=f"tuplewise-{uuid4().hex}", traverse=False)
    return held


def tree(merge: Callable[[Any, Any], Any], leaves: list[Delayed]) -> list[list[Delayed]]:
    """The levels of a tree that merges neighbours, from the leaves to the root."""
    levels = [leaves]
    while len(last := levels[-1]) > 1:
        pairs = [last[start : start + 2] for start in range(0, len(last), 2)]
        levels.append([delayed(merge)(*pair) if len(pair) == 2 else pair[0] for pair in pairs])
    return levels


def threads(n_jobs: int | None) -> int | None:
    """By default a worker uses as many as Dask has given it."""
    try:
        return n_jobs or int(get_worker().state.nthreads)
    except ValueError:
        return None


def _shuffled(frames: list[Delayed], width: int, shards: int) -> list[Delayed]:
    table = dd.from_delayed(frames, meta=_as_frame(*_nothing(width)), verify_meta=False)
    method = dask.config.get("dataframe.shuffle.method", None) or "p2p"
    table = table.set_index(SHARD, divisions=list(range(shards + 1)), shuffle_method=method)
    return [delayed(_in_order)(frame) for frame in table.to_delayed()]


def _survey(reader: Reader, number: int, columns: Any, request: bytes, n_jobs: int | None) -> bytes:
    piece = reader.piece(number, columns)
    return b"" if piece is None else _tuplewise.survey_partition(piece, request, threads(n_jobs))


def _encoded(
    reader: Reader, number: int, columns: Any, request: bytes, width: int, n_jobs: int | None
) -> tuple[Floats, Any]:
    piece = reader.piece(number, columns)
    if piece is None:
        return _nothing(width)
    return _tuplewise.encode_partition(piece, request, threads(n_jobs))


def _shard(*arguments: Any) -> Floats:
    return _encoded(*arguments)[0]


def _frame(*arguments: Any) -> pd.DataFrame:
    return _as_frame(*_encoded(*arguments))


def _nothing(width: int) -> tuple[Floats, Any]:
    return np.empty((0, width)), np.empty(0)


def _as_frame(rows: Floats, shards: Any) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=[str(column) for column in range(rows.shape[1])], copy=False)
    return frame.assign(**{SHARD: shards.astype(np.int64)})


def _in_order(frame: pd.DataFrame) -> Floats:
    """A shuffle leaves the rows in the order of their arrival, on which no bit may depend."""
    rows: Floats = frame.to_numpy(dtype=np.float64)
    return rows.take(np.argsort(rows[:, 0]), axis=0)


def _answer(shard: Floats, request: bytes, others: list[bytes], n_jobs: int | None) -> bytes:
    return _tuplewise.answer(shard, request, others, threads(n_jobs))
