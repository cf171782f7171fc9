"""Keeping out of the way of PyTorch's autograd and compiler, without importing them."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_P = ParamSpec("_P")
_R = TypeVar("_R")


def needs_operator(a: Any) -> bool:
    """Whether PyTorch has to see the call. A plain tensor saves the time that this takes."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(a, torch.Tensor):
        return False
    return bool(
        torch.compiler.is_compiling()
        or a.requires_grad
        or type(a) is not torch.Tensor
        or a.is_meta
        or torch._C._len_torch_dispatch_stack()
        # PyTorch is removing its tracer.
        or (hasattr(torch._C, "_is_tracing") and torch._C._is_tracing())
    )


def untraced(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Makes `torch.compile` call a function that is no operator between two graphs."""

    @functools.wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        torch = sys.modules.get("torch")
        if torch is not None and torch.compiler.is_compiling():
            result: _R = torch.compiler.disable(function)(*args, **kwargs)
            return result
        return function(*args, **kwargs)

    return call
