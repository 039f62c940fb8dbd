"""Quantized tensors."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from . import _core
from ._arrays import TypedArray, byte_array, float_array
from ._config import FormatLike, format_config


class QuantizedTensor:
    """An immutable tensor of codes, with blocks along its last axis.

    `quantize` and `load` make one. The constructor takes existing bits, which it checks and copies:

    >>> q = QuantizedTensor(np.array([[1, 7, 10]], np.uint8), np.array([[128]], np.uint8), format="mxfp4")
    >>> q.shape, q.factors
    ((1, 3), None)
    """

    __slots__ = ("_native",)

    def __init__(
        self,
        codes: npt.ArrayLike,
        scales: npt.ArrayLike | None = None,
        factors: npt.ArrayLike | None = None,
        *,
        format: FormatLike,
    ) -> None:
        self._native = _core.from_arrays(
            byte_array(codes, "codes"),
            None if scales is None else byte_array(scales, "scales"),
            None if factors is None else float_array(factors, "factors"),
            format_config(format)._native,
        )

    @property
    def format(self) -> str:
        """The format's name, or its YAML mapping when it has none."""
        return self._native.format()

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    @property
    def codes(self) -> npt.NDArray[np.uint8]:
        """One element in the low bits of each byte."""
        return self._native.codes()

    @property
    def scales(self) -> npt.NDArray[np.uint8] | None:
        """The blocks' scale codes, `[..., rows, ceil(K / block)]`, if the format has them."""
        return self._native.scales()

    @property
    def factors(self) -> npt.NDArray[np.float32] | None:
        """The tensor factor, as a scalar or one for each row, if there is one."""
        return self._native.factors()

    def __eq__(self, other: object) -> bool:
        """Whether the formats and all bits are the same."""
        if not isinstance(other, QuantizedTensor):
            return NotImplemented
        # The factor of a tensor's only row is the tensor's.
        parts = zip(self._parts(), other._parts(), strict=True)
        same_kind = (self.format, self.shape) == (other.format, other.shape)
        return same_kind and all(np.array_equal(np.ravel(mine), np.ravel(theirs)) for mine, theirs in parts)

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self.format, *self._parts())

    def __repr__(self) -> str:
        return f"<QuantizedTensor {self.format} {list(self.shape)}>"

    def _parts(self) -> tuple[Any, ...]:
        return self.codes, self.scales, self.factors


TensorLike: TypeAlias = npt.ArrayLike | QuantizedTensor


def wrap(native: _core.QuantizedTensor) -> QuantizedTensor:
    tensor = QuantizedTensor.__new__(QuantizedTensor)
    tensor._native = native
    return tensor


def as_operand(value: TensorLike, name: str) -> TypedArray | _core.QuantizedTensor:
    return value._native if isinstance(value, QuantizedTensor) else float_array(value, name)


def _restore(format: str, *parts: npt.ArrayLike) -> QuantizedTensor:
    return QuantizedTensor(*parts, format=format)
