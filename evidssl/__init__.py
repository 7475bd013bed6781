"""Sound source localisation that says how far to trust each answer.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that `import evidssl` is instant.
"""

__version__ = "0.4.0"

from typing import Any

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    try:
        return _load(name)
    except ModuleNotFoundError as error:
        extra = "book" if name.startswith("explore_") else "onnx" if name == "export" else "torch"
        error.add_note(f"{name} needs the {extra} extra. In a clone of evidssl, run: pip install '.[{extra}]'")
        raise
