"""Brings NumPy's and PyTorch's arrays to the C++ side, which reads them where they lie."""

from __future__ import annotations

import functools
import sys
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

# A contiguous array, and what its items are.
TypedArray: TypeAlias = tuple[npt.NDArray[Any], str]

_PLAIN_FLOATS = {np.dtype(np.float32): "f32", np.dtype(np.float64): "f64", np.dtype(np.float16): "f16"}
# Types that NumPy lacks, as PyTorch and ml_dtypes both name them. They travel as integers.
_OTHER_FLOATS = {"bfloat16": "bf16", "float8_e4m3fn": "f8_e4m3", "float8_e5m2": "f8_e5m2"}


def float_array(value: object, name: str) -> TypedArray:
    array, other_type = _to_numpy(value, name)
    if kind := _PLAIN_FLOATS.get(array.dtype):
        return array, kind
    if kind := _OTHER_FLOATS.get(other_type or array.dtype.name):
        return (array if other_type else array.view(f"u{array.itemsize}")), kind
    # An array of integers is most likely codes, but Python's own 1 is as good as 1.0.
    if array.dtype.kind in "iu" and isinstance(value, int | list | tuple):
        return array.astype(np.float64), "f64"
    found = array.dtype if hasattr(value, "dtype") else type(value).__name__
    raise TypeError(f"{name} must hold float32, float64, float16, bfloat16 or float8 values, not {found}")


def byte_array(value: object, name: str) -> TypedArray:
    array, other_type = _to_numpy(value, name)
    if array.dtype != np.uint8 or other_type:
        raise TypeError(f"{name} must hold uint8 values, not {other_type or array.dtype}")
    return array, "u8"


def _to_numpy(value: Any, name: str) -> tuple[npt.NDArray[Any], str | None]:
    """The array, copied only if it has gaps or foreign byte order, and its type where NumPy cannot tell it."""
    other_type = None
    # Whoever has a tensor has imported PyTorch.
    if type(value) is not np.ndarray and (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        if not value.is_cpu:
            raise TypeError(f"{name} must be on the CPU, not on {value.device}")
        if other_type := _other_torch_type(value.dtype):
            value = value.resolve_neg().view(torch.int16 if value.itemsize == 2 else torch.uint8)
        value = value.numpy(force=True)
    array = np.asarray(value)
    if not (array.flags.forc and array.dtype.isnative):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    return array, other_type


@functools.cache
def _other_torch_type(dtype: object) -> str | None:
    name = str(dtype).removeprefix("torch.")
    return name if name in _OTHER_FLOATS else None
