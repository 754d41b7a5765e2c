"""A handler answers one operation. `bind` has mypy hold it to that operation's request and reply."""

from collections.abc import Callable, Mapping
from typing import Any

from vault.access.call import Call
from vault.model.base import Model
from vault.operations.base import Operation, ReplyT, RequestT

Handler = Callable[[Call, Any], Model]
Binding = tuple[str, Handler]
Handlers = Mapping[str, Handler]
"""By the operations' names."""


def bind(operation: Operation[RequestT, ReplyT], handler: Callable[[Call, RequestT], ReplyT]) -> Binding:
    return operation.name, handler
