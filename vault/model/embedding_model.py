"""How the policy names an embedding model: the default, a Hugging Face name, or a folder."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

DEFAULT_MODEL = "all-MiniLM-L6-v2"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def is_folder(model: str) -> bool:
    return model.startswith(("/", "~"))


def checked_model(model: str) -> str:
    model = model.strip()
    if model.lower() in ("default", DEFAULT_MODEL.lower()):
        return DEFAULT_MODEL
    if not (model.isprintable() and (is_folder(model) or _HUB_NAME.fullmatch(model))):
        raise ValueError("give a Hugging Face name such as intfloat/e5-small-v2, or a folder's full path")
    return model


ModelChoice = Annotated[str, Field(max_length=1024), AfterValidator(checked_model)]
