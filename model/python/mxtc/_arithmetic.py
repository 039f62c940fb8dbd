"""Quantization and GEMMs. The arithmetic is all in C++, which runs without the GIL."""

from __future__ import annotations

import warnings
from typing import Literal

import numpy as np
import numpy.typing as npt

from . import _core
from ._config import Config, ConfigLike, FormatLike, as_config, format_config
from ._tensors import QuantizedTensor, TensorLike, as_operand, wrap


class NonFiniteWarning(RuntimeWarning):
    """NaNs or infinities were quantized."""


def quantize(
    x: TensorLike,
    format: FormatLike | Config = "mxfp4",
    *,
    operand: Literal["a", "b"] = "a",
    scale_rule: str | None = None,
    rounding: str | None = None,
    overflow: str | None = None,
    factor: str | None = None,
    threads: int | None = None,
) -> QuantizedTensor:
    """Quantizes `x` in blocks along its last axis.

    `format` is a name, a mapping of element, block and scale, or a Config, whose rules and whose format for
    `operand` then apply. `scale_rule`, `rounding`, `overflow` and `factor` set those keys of `operands`.

    >>> quantize(np.array([0.5, 1.0, -6.0]), "mxfp4").codes
    array([ 1,  2, 15], dtype=uint8)
    """
    given = {"scale_rule": scale_rule, "rounding": rounding, "overflow": overflow, "factor": factor}
    rules = {key: rule for key, rule in given.items() if rule is not None}
    if isinstance(format, Config):
        config = Config(format, {"operands": rules}) if rules else format
    else:
        config = format_config(format, **rules)
    as_b = _is_second("operand", operand, "a", "b")
    native, messages = _core.quantize(as_operand(x, "x"), config._native, as_b, threads)
    for message in messages:
        warnings.warn(message, NonFiniteWarning, stacklevel=2)
    return wrap(native)


def dequantize(q: QuantizedTensor, *, threads: int | None = None) -> npt.NDArray[np.float32]:
    """Each element times its scale and factor, rounded once to float32."""
    if not isinstance(q, QuantizedTensor):
        raise TypeError(f"q must be a QuantizedTensor, not {type(q).__name__}")
    return _core.dequantize(q._native, threads)


def gemm(
    a: TensorLike,
    b: TensorLike,
    c: TensorLike | None = None,
    config: ConfigLike = None,
    threads: int | None = None,
    *,
    b_layout: Literal["nk", "kn"] = "nk",
    requantize: bool = False,
    engine: Literal["fast", "reference"] = "fast",
) -> npt.NDArray[np.float32]:
    """`a @ b.T + c`, with the bits that the configured tensor core gives.

    `a` is `[..., M, K]` and `b` is `[..., N, K]`, as a linear layer stores its weight, or `[..., K, N]` with
    `b_layout="kn"`. Batch axes and `c` broadcast. Floats are quantized as `config` says. A quantized operand is
    used bit for bit, and must be in the configured format unless `requantize` is set.

    No bit depends on `threads` (by default, every core) or on `engine`.
    """
    d, messages = _core.gemm(
        as_operand(a, "a"),
        as_operand(b, "b"),
        None if c is None else as_operand(c, "c"),
        as_config(config)._native,
        threads,
        _is_second("b_layout", b_layout, "nk", "kn"),
        bool(requantize),
        _is_second("engine", engine, "fast", "reference"),
    )
    for message in messages:
        warnings.warn(message, NonFiniteWarning, stacklevel=2)
    return d


def _is_second(name: str, choice: str, first: str, second: str) -> bool:
    if choice not in (first, second):
        raise _core.InputError(f"{name} must be {first!r} or {second!r}, not {choice!r}")
    return choice == second
