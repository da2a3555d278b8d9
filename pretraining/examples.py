"""Turns signals into the network's inputs, through the daemon's own C++."""

import ctypes
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Integers = NDArray[np.int64]


class Examples(NamedTuple):
    """Each has a row for each example. daemon/numerics/prior/ says what they mean."""

    context: Tensor
    lags: Tensor  # By feature and candidate.
    offsets: Tensor
    stretch: Tensor
    pivot: Tensor
    present: Tensor  # Whether each candidate exists.
    copies: Tensor  # By candidate: the recent slots, newest first, and then the leads.
    excesses: Tensor
    recent: Tensor
    present_features: Tensor
    unit: Tensor
    lowest: Tensor
    extent: Tensor
    scale: Tensor
    lead_features: Tensor
    baselines: Tensor
    units: Tensor
    outcomes: Tensor  # Less the latest value.


class Features:
    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))

    def size(self, name: str) -> int:
        return int(self._library.SizeOf(f"k{name}".encode()))

    def outlook_steps(self, lengths: Integers) -> Integers:
        return np.array([self._library.StepsOfOutlook(int(length)) for length in lengths])

    def examples(
        self,
        values: NDArray[np.float32],
        origins: Integers,
        lengths: Integers,
        ages: Integers,
        leads: Integers,
    ) -> Examples:
        """Leaves out those whose context is constant."""
        count, each = leads.shape
        shapes = self._shapes(each)
        sizes = [math.prod(shape) for shape in shapes]
        rows = np.zeros((count, sum(sizes)), np.float32)

        def pointer(array: NDArray[Any], kind: type) -> ctypes.c_void_p:
            return np.ascontiguousarray(array, kind).ctypes.data_as(ctypes.c_void_p)

        self._library.WriteExamples(
            pointer(values, np.float32),
            count,
            pointer(origins, np.int64),
            *(pointer(array, np.int32) for array in (lengths, ages, leads)),
            each,
            pointer(rows, np.float32),
            sum(sizes),
        )
        parts = torch.from_numpy(rows).split(sizes, dim=1)
        examples = Examples(*(part.unflatten(1, shape) for part, shape in zip(parts, shapes, strict=True)))
        kept = examples.scale[:, 0].nonzero()[:, 0]
        return Examples(*(part.index_select(0, kept) for part in examples))

    def _shapes(self, leads: int) -> list[tuple[int, ...]]:
        candidates, recent = self.size("Candidates"), self.size("Recent")
        return [
            (self.size("ContextFeatures"),),
            (self.size("LagFeatures"), candidates),
            (self.size("Offsets"), candidates),
            *[(candidates,)] * 3,
            (candidates, recent + leads),
            (candidates, leads),
            (recent,),
            (self.size("PresentFeatures"),),
            *[(1,)] * 4,
            (self.size("LeadFeatures"), leads),
            (self.size("Baselines"), leads),
            *[(leads,)] * 2,
        ]
