"""Runs a PyTorch model's linear layers on a configured tensor core.

for bits in (23, 10, 7):
    mxtc.torch.convert(model, mxtc.Config("mxfp4", {"accumulator.mantissa_bits": bits}), skip="lm_head")
    print(bits, model(ids, labels=ids).loss.exp())
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeVar

import torch

from ._config import ConfigLike, as_config
from ._core import InputError
from ._layer import ConvertedForward
from ._products import Coverage, is_matrix

__all__ = ["Report", "convert", "report", "restore"]

_Model = TypeVar("_Model", bound=torch.nn.Module)
_FLOATS = (torch.float32, torch.float64, torch.float16, torch.bfloat16)
_EXPERT_WEIGHTS = ("gate_up_proj", "gate_proj", "up_proj", "down_proj")


@dataclass(frozen=True)
class Report:
    """What is converted, and what has run since the last `convert`."""

    share: float  # of the weights in the model's matrices, embedding tables included
    macs: dict[str, int]  # for each converted layer
    left_out: dict[str, int]  # the other matrices' sizes, the largest first
    summary: str

    def __str__(self) -> str:
        return self.summary


def convert(
    model: _Model,
    config: ConfigLike = None,
    *,
    skip: str | Iterable[str] = (),
    threads: int | None = None,
    quiet: bool = False,
) -> _Model:
    """Makes `model` run its Linear, Conv1D and fused expert layers on `config`, in place, and returns it.

    Activations are operand A, weights are operand B, and a bias is C. A weight is quantized once, when first used.
    Converting again changes the configuration, and keeps those weights unless their format or rules change.

    `skip` names modules to leave in floating point, with all that they hold. A name may hold wildcards, and leave out
    its leading parts: "lm_head", "layers.0", "*.down_proj". `threads` defaults to `torch.get_num_threads()`.
    The share of weights converted goes to standard error unless `quiet` is set; `report` gives it too.
    """
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"model must be a torch.nn.Module, not {type(model).__name__}")
    resolved = as_config(config)
    skipped = _find_skipped(model, [skip] if isinstance(skip, str) else skip)
    layers = {
        module: (name, weights)
        for name, module in model.named_modules()
        if module not in skipped and (weights := _weight_names(name, module))
    }
    for module, (name, weights) in layers.items():
        if not (weight := getattr(module, weights[0])).is_cpu:
            raise InputError(f"{name or 'the model'} must be on the CPU, not on {weight.device}")

    for forward in _converted(model).values():
        if forward.module not in layers:
            forward.remove()
    for module, (name, weights) in layers.items():
        if not isinstance(module.forward, ConvertedForward):
            ConvertedForward(module, name or type(module).__name__, weights, fused=not _is_linear(module))
    for forward in _converted(model).values():
        forward.configure(resolved, threads)
    if not quiet:
        print(f"mxtc: {report(model)}", file=sys.stderr)
    return model


def restore(model: _Model) -> _Model:
    """Undoes `convert`, in place."""
    for forward in _converted(model).values():
        forward.remove()
    return model


def report(model: torch.nn.Module) -> Report:
    """The share of the weights that is converted, and the work that each converted layer has done."""
    layers = _converted(model)
    weights = [getattr(each.module, name) for each in layers.values() for name in each.weight_names]
    coverage = Coverage.of(model, {weight: weight.numel() for weight in weights})
    summary = f"converted {len(layers)} layer{'' if len(layers) == 1 else 's'}, with {coverage}"
    return Report(coverage.share, {name: each.macs for name, each in layers.items()}, coverage.left_out, summary)


def _converted(model: torch.nn.Module) -> dict[str, ConvertedForward]:
    return {name: each.forward for name, each in model.named_modules() if isinstance(each.forward, ConvertedForward)}


def _find_skipped(model: torch.nn.Module, patterns: Iterable[str]) -> set[torch.nn.Module]:
    skipped: set[torch.nn.Module] = set()
    for pattern in patterns:
        named = model.named_modules(remove_duplicate=False)
        found = [module for name, module in named if fnmatchcase(name, pattern) or fnmatchcase(name, f"*.{pattern}")]
        if not found:
            raise InputError(f"skip: no module is called {pattern!r}; model.named_modules() lists them")
        skipped.update(*(module.modules() for module in found))
    return skipped


def _is_linear(module: torch.nn.Module) -> bool:
    # nn.MultiheadAttention reads the weight of its projection, and never calls it.
    if isinstance(module, torch.nn.modules.linear.NonDynamicallyQuantizableLinear):
        return False
    # By name, so that transformers need not be installed.
    return isinstance(module, torch.nn.Linear) or any(kind.__name__ == "Conv1D" for kind in type(module).__mro__)


def _weight_names(module_name: str, module: torch.nn.Module) -> list[str]:
    """The module's own parameters that its products use; none unless it is a layer to convert."""
    own = {name: each for name, each in module.named_parameters(recurse=False) if is_matrix(name, each)}
    # Weights that another library has quantized mean nothing without its scales.
    own = {name: each for name, each in own.items() if each.dtype in _FLOATS and type(each) is torch.nn.Parameter}
    if _is_linear(module):
        return [name for name, each in own.items() if name == "weight" and each.ndim == 2]
    holds_experts = "expert" in f"{module_name.rpartition('.')[2]} {type(module).__name__}".lower()
    return [name for name, each in own.items() if each.ndim == 3 and (holds_experts or name in _EXPERT_WEIGHTS)]
