"""What every module shares: types, axes and messages."""

import hashlib
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Array = NDArray[Any]

# Takes Blender's axes, with Z up, to glTF's, with Y up.
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])

# Blender 4.5 and later warn of a path that starts with //, unless its property has these options.
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


class KilnError(Exception):
    """A fault that the artist can mend. Its text says how."""


class Warnings(dict[str, None]):
    """Messages for the artist, in order and each only once."""

    def add(self, text: str) -> None:
        self[text] = None


def read(items: Any, name: str, width: int = 1, dtype: str = "f4") -> Array:
    """Returns one property of every item in a Blender collection, as rows."""
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def short_hash(data: bytes, digits: int = 8) -> str:
    return hashlib.sha256(data).hexdigest()[:digits]


def metres_per_unit(scene: bpy.types.Scene) -> float:
    units = scene.unit_settings
    return 1 if units.system == "NONE" else float(f"{units.scale_length:.7g}")
