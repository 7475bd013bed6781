"""Sound source localisation that says how far to trust each answer.

Names are imported on first use, so that `import evidssl` and `evidssl --help` do not wait for torch.
"""

__version__ = "0.2.0"

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evidssl.basics.array_files import load_array as load_array
    from evidssl.basics.arrays import Array as Array
    from evidssl.basics.fusion import cumulative as cumulative
    from evidssl.basics.fusion import dempster as dempster
    from evidssl.basics.fusion import discount as discount
    from evidssl.basics.fusion import sighting as sighting
    from evidssl.basics.guards import InputError as InputError
    from evidssl.basics.opinions import Opinion as Opinion
    from evidssl.learning.losses import evidential_loss as evidential_loss
    from evidssl.inference.model_files import load_model as load_model
    from evidssl.models.registry import build_model as build_model
    from evidssl.use.evaluation import calibrate as calibrate
    from evidssl.use.evaluation import evaluate as evaluate
    from evidssl.use.explore_opinions import explore_opinions as explore_opinions
    from evidssl.use.explore_recording import explore_recording as explore_recording
    from evidssl.use.explore_room import explore_room as explore_room
    from evidssl.use.explore_uncertainty import explore_uncertainty as explore_uncertainty
    from evidssl.use.triangulation import Station as Station
    from evidssl.use.triangulation import triangulate as triangulate
    from evidssl.inference.locator import Locator as Locator
    from evidssl.models.onnx_graph import export as export
    from evidssl.diagnostics.orient import orient as orient
    from evidssl.inference.locate import locate as locate
    from evidssl.inference.track import Track as Track
    from evidssl.diagnostics.check import check as check

_HOMES = {
    "Array": "basics.arrays",
    "InputError": "basics.guards",
    "Locator": "inference.locator",
    "Opinion": "basics.opinions",
    "Station": "use.triangulation",
    "Track": "inference.track",
    "build_model": "models.registry",
    "calibrate": "use.evaluation",
    "check": "diagnostics.check",
    "cumulative": "basics.fusion",
    "dempster": "basics.fusion",
    "discount": "basics.fusion",
    "evaluate": "use.evaluation",
    "evidential_loss": "learning.losses",
    "explore_opinions": "use.explore_opinions",
    "explore_recording": "use.explore_recording",
    "explore_room": "use.explore_room",
    "explore_uncertainty": "use.explore_uncertainty",
    "export": "models.onnx_graph",
    "load_array": "basics.array_files",
    "load_model": "inference.model_files",
    "locate": "inference.locate",
    "orient": "diagnostics.orient",
    "sighting": "basics.fusion",
    "triangulate": "use.triangulation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evidssl' has no attribute {name!r}")
    try:
        return getattr(import_module(f"evidssl.{_HOMES[name]}"), name)
    except ModuleNotFoundError as error:
        if name.startswith("explore_"):
            error.add_note("The explorers need the book extra. In a clone of evidssl, run: pip install '.[book]'")
        raise


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
