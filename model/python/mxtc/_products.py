"""Finds a PyTorch model's matrix products as it runs.

Watching the functions, and not the kinds of layer, finds a product however its weight is laid out: as in nn.Linear,
as in GPT-2's Conv1D, or as a slice of a parameter that holds every expert.

scripts/capture_trace.py uses this file without the compiled module, so it imports nothing from the package.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch


class Product(NamedTuple):
    """`inputs @ weight.mT + addend`."""

    inputs: torch.Tensor  # [..., K]
    weight: torch.Tensor  # [N, K]
    addend: torch.Tensor | None

    @property
    def rows(self) -> torch.Tensor:
        """The inputs as [M, K]."""
        return self.inputs.reshape(self.inputs.shape[:-1].numel(), self.inputs.shape[-1])

    def lies_in(self, parameter: torch.Tensor) -> bool:
        """Whether the weight is `parameter`, or a view of part of it."""
        return bool(0 <= self.weight.data_ptr() - parameter.data_ptr() < parameter.nbytes)


_MATMULS = [getattr(owner, name) for owner in (torch, torch.Tensor) for name in ("mm", "bmm", "matmul")]
# What each function's arguments are. Only `linear` takes its weight as [N, K].
_ROLES: dict[object, tuple[str, ...]] = {
    torch.nn.functional.linear: ("input", "weight", "bias"),
    **dict.fromkeys([torch.addmm, torch.Tensor.addmm], ("bias", "input", "weight")),
    **dict.fromkeys([*_MATMULS, torch.Tensor.__matmul__], ("input", "weight")),
}


class ProductWatcher(torch.overrides.TorchFunctionMode):
    """While it is entered, offers each product to `handle`, which returns a result or None to leave it to PyTorch.

    A batch of weights is offered one matrix at a time.
    """

    def __init__(self, handle: Callable[[Product], torch.Tensor | None]) -> None:
        super().__init__()
        self.handle = handle

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        product = _as_product(function, args, kwargs)
        result = None if product is None else self._offer(product)
        return function(*args, **kwargs) if result is None else result

    def _offer(self, product: Product) -> torch.Tensor | None:
        inputs, weight, addend = product
        if weight.ndim == 2:
            return self.handle(product)
        if weight.ndim != 3 or inputs.shape[:-2] != weight.shape[:1] or len(weight) == 0:
            return None
        results = [self.handle(Product(*pair, addend)) for pair in zip(inputs, weight, strict=True)]
        taken = [result for result in results if result is not None]
        return torch.stack(taken) if len(taken) == len(results) else None


def _as_product(function: object, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Product | None:
    roles = _ROLES.get(function)
    # Other arguments, such as `alpha` or `out`, make it more than a product.
    if roles is None or len(args) > len(roles) or not kwargs.keys() <= set(roles[len(args) :]):
        return None
    given = {**dict(zip(roles, args, strict=False)), **kwargs}
    inputs, weight = given["input"], given["weight"]
    if inputs.is_nested or weight.is_nested or inputs.ndim < 1 or weight.ndim < 2:
        return None
    return Product(inputs, weight if function is torch.nn.functional.linear else weight.mT, given.get("bias"))


class Coverage(NamedTuple):
    """How many of the weights in a model's matrices take part. Embedding tables count, and tied weights count once."""

    total: int
    left_out: dict[str, int]  # by parameter, the largest first

    @classmethod
    def of(cls, model: torch.nn.Module, taken: Mapping[Any, int]) -> Coverage:
        """`taken` has the number of weights that take part, for each parameter that has some."""
        matrices = {name: each for name, each in model.named_parameters() if is_matrix(name, each)}
        left_out = Counter({name: each.numel() - taken.get(each, 0) for name, each in matrices.items()})
        return cls(sum(each.numel() for each in matrices.values()), dict((+left_out).most_common()))

    @property
    def share(self) -> float:
        return 1 - sum(self.left_out.values()) / self.total if self.total else 0.0

    def __str__(self) -> str:
        text = f"{self.share:.1%} of the model's {self.total:,} matrix weights."
        if names := list(self.left_out):
            text += f" Left out, wholly or in part: {', '.join(names[:3])}"
            text += f" and {len(names) - 3} more." if len(names) > 3 else "."
        return text


def is_matrix(name: str, parameter: torch.Tensor) -> bool:
    # Fused experts stack their biases too.
    return parameter.ndim > 1 and not name.endswith("bias")
