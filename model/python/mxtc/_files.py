"""The tensor files that the command reads and writes."""

from __future__ import annotations

import os
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from . import _core
from ._config import FormatLike, format_config
from ._tensors import QuantizedTensor, TensorLike, as_operand, wrap


class TensorInfo(NamedTuple):
    """One tensor of a file."""

    name: str
    shape: tuple[int, ...]
    format: str  # or how its floats are stored
    bytes: int
    problem: str | None  # why it cannot be read


def load(
    source: str | os.PathLike[str], *, format: FormatLike = "mxfp4", swizzled: bool = False
) -> npt.NDArray[np.float32] | QuantizedTensor:
    """Reads `FILE`, `FILE:TENSOR` or `FILE:TENSOR[INDEX]` from .npy, .npz, safetensors or GGUF.

    A quantized tensor keeps its bits, and any other becomes float32. `format` serves where the file names none,
    and `swizzled` says that its block scales lie in cuBLAS's tiles.
    """
    tensor = _core.load(source, format_config(format)._native, swizzled)
    return wrap(tensor) if isinstance(tensor, _core.QuantizedTensor) else tensor


def save(path: str | os.PathLike[str], tensor: TensorLike, *, swizzled: bool = False) -> None:
    """Writes a quantized tensor as .npz, or floats as float32 .npy. A failure leaves any old file as it was."""
    _core.save(path, as_operand(tensor, "tensor"), swizzled)


def inspect(path: str | os.PathLike[str], *, swizzled: bool = False) -> list[TensorInfo]:
    """Lists the tensors of a file, or of a folder of shards, by the names that `load` takes."""
    return [
        TensorInfo(name, tuple(shape), format, size, problem or None)
        for name, shape, format, size, problem in _core.inspect(path, swizzled)
    ]
