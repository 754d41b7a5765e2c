"""The environment variables that a keeper needs, and that clients withhold from the servers they start."""

import os
from collections.abc import Mapping

_MODEL = ("LOCKLEAF_MODEL_DIR", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME")
_DESKTOP = ("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")
SURROUNDINGS = (*_MODEL, *_DESKTOP, "WSL_INTEROP", "LOCKLEAF_NOTIFY")


def surroundings_in(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    return {name: str(environment[name]) for name in SURROUNDINGS if name in environment}
