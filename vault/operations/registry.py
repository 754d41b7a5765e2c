"""Collects the operations declared in this package, so that none can be left off a list."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

import vault.operations
from vault.operations.base import Operation


@cache
def all_operations() -> Mapping[str, Operation[Any, Any]]:
    found: dict[str, Operation[Any, Any]] = {}
    for module in pkgutil.walk_packages(vault.operations.__path__, "vault.operations."):
        for value in vars(import_module(module.name)).values():
            if isinstance(value, Operation) and found.setdefault(value.name, value) is not value:
                raise RuntimeError(f"two operations are named {value.name}")
    return found
