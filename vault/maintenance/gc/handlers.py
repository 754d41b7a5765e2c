"""The operations of gc, each with the function that answers it."""

from functools import partial

from vault.access.handler import Binding, bind
from vault.maintenance.gc.collector import Collector, collect, last
from vault.operations.gc import GC, GC_LAST


def handlers(collector: Collector) -> list[Binding]:
    return [bind(GC, partial(collect, collector)), bind(GC_LAST, partial(last, collector))]
