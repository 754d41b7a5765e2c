"""The operations of explore, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.explore import around, search
from vault.operations.explore import AROUND, FIND_BY_NAME

HANDLERS = [bind(AROUND, around.around), bind(FIND_BY_NAME, search.find)]
