"""The operations of check, each with the function that answers it."""

from functools import partial

from vault.access.handler import Binding, bind
from vault.crypto.keys import EverydayKey
from vault.maintenance.check import checking
from vault.operations.backup import CHECK


def handlers(key: EverydayKey) -> list[Binding]:
    return [bind(CHECK, partial(checking.check, key))]
