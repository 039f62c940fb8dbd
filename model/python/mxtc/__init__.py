"""A bit-accurate model of a Microscaling (MX) tensor core.

>>> import mxtc, numpy as np
>>> x, w = np.ones((1, 64), np.float32), np.ones((2, 64), np.float32)
>>> mxtc.gemm(x, w, config=mxtc.Config("mxfp4", {"accumulator.mantissa_bits": 10}))
array([[64., 64.]], dtype=float32)
"""

import importlib
from typing import TYPE_CHECKING

from . import _core
from ._arithmetic import NonFiniteWarning, dequantize, gemm, quantize
from ._config import Config, presets
from ._core import InputError
from ._files import TensorInfo, inspect, load, save
from ._tensors import QuantizedTensor

__version__: str = _core.version
__all__ = [
    "Config",
    "InputError",
    "NonFiniteWarning",
    "QuantizedTensor",
    "TensorInfo",
    "dequantize",
    "gemm",
    "inspect",
    "load",
    "presets",
    "quantize",
    "save",
]

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> object:
        # PyTorch is optional and slow to import, so mxtc.torch loads on first use.
        if name == "torch":
            return importlib.import_module(".torch", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
