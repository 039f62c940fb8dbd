"""One PyTorch layer on the tensor core."""

from __future__ import annotations

import inspect
import warnings
from typing import Any

import torch

from ._arithmetic import gemm, quantize
from ._config import Config
from ._products import Product, ProductWatcher
from ._tensors import QuantizedTensor

# What decides a weight's codes.
_WEIGHT_KEYS = ("operands.b", "operands.scale_rule", "operands.rounding", "operands.overflow", "operands.factor")


class ConvertedForward:
    """Stands in for a module's `forward`. It runs the module's own, and takes over the products with its weights."""

    def __init__(self, module: torch.nn.Module, name: str, weight_names: list[str], fused: bool) -> None:
        self.module = module
        self.name = name
        self.weight_names = weight_names
        self.fused = fused
        self.config = Config()
        self.threads: int | None = None
        self.products = 0
        self.macs = 0
        self._weights: dict[str, _QuantizedParameter] = {}
        self._replaced = vars(module).get("forward")
        # A parent such as nn.TransformerEncoderLayer has a fused path that bypasses its layers, unless one has a hook.
        self._hook = module.register_forward_pre_hook(_do_nothing)
        module.forward = self

    def configure(self, config: Config, threads: int | None) -> None:
        if any(config[key] != self.config[key] for key in _WEIGHT_KEYS):
            self._weights.clear()
        self.config, self.threads = config, threads
        self.products = self.macs = 0

    def remove(self) -> None:
        self._hook.remove()
        del self.module.forward
        if self._replaced is not None:
            self.module.forward = self._replaced

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        forward = type(self.module).forward
        if self.fused:
            # transformers wraps the plain loop over the experts in a choice of grouped kernels.
            forward = inspect.unwrap(forward)
        before = self.products
        with ProductWatcher(self._multiply):
            result = self._replaced(*args, **kwargs) if self._replaced else forward(self.module, *args, **kwargs)
        if self.products == before and not (isinstance(result, torch.Tensor) and result.numel() == 0):
            warnings.warn(f"{self.name} ran in floating point: mxtc saw no product with its weights", stacklevel=1)
        return result

    def __getstate__(self) -> dict[str, Any]:
        # A copy of the model has other parameters.
        return vars(self) | {"_weights": {}}

    def _multiply(self, product: Product) -> torch.Tensor | None:
        name = next((name for name in self.weight_names if product.lies_in(getattr(self.module, name))), None)
        if name is None:
            return None
        parameter = getattr(self.module, name)
        if name not in self._weights or not self._weights[name].is_current(parameter):
            self._weights[name] = _QuantizedParameter(parameter)
        threads = torch.get_num_threads() if self.threads is None else self.threads
        weight = self._weights[name].matrix(product.weight, self.config, threads)
        inputs, rows = product.inputs, product.rows
        values = gemm(rows, weight, product.addend, self.config, threads)
        self.products += 1
        self.macs += values.size * rows.shape[1]
        result = torch.from_numpy(values).to(inputs.dtype).reshape(*inputs.shape[:-1], values.shape[-1])
        if inputs.requires_grad and torch.is_grad_enabled():
            result = _NoGradient.apply(result, inputs)
        return result


class _QuantizedParameter:
    """The matrices in one parameter, each quantized when first used. Each expert so has its own tensor factor."""

    def __init__(self, parameter: torch.Tensor) -> None:
        self._data = parameter.detach()  # so that no later value gets the same address
        self._stamp = _stamp(parameter)
        self._matrices: dict[tuple[int, ...], QuantizedTensor] = {}

    def is_current(self, parameter: torch.Tensor) -> bool:
        return _stamp(parameter) == self._stamp

    def matrix(self, view: torch.Tensor, config: Config, threads: int) -> QuantizedTensor:
        key = (view.data_ptr(), *view.shape, *view.stride())
        if key not in self._matrices:
            self._matrices[key] = quantize(view, config, operand="b", threads=threads)
        return self._matrices[key]


class _NoGradient(torch.autograd.Function):
    """Refuses a backward pass, which would otherwise go round the layer and give wrong gradients."""

    @staticmethod
    def forward(context: object, result: torch.Tensor, inputs: torch.Tensor) -> torch.Tensor:
        return result.clone()

    @staticmethod
    def backward(context: object, *gradients: torch.Tensor) -> None:
        raise RuntimeError("a layer that mxtc has converted has no gradient; mxtc.torch.restore undoes the conversion")


def _stamp(parameter: torch.Tensor) -> tuple[int, int]:
    """Changes when the parameter is replaced or written to."""
    return parameter.data_ptr(), 0 if parameter.is_inference() else parameter._version


def _do_nothing(module: torch.nn.Module, inputs: object) -> None:
    pass
