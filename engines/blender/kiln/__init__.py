"""Kiln for Blender: writes the scene into a Kiln project as it changes, and shows the light on its objects."""

from . import handlers, live, operators, options, panels

bl_info = {
    "name": "Kiln",
    "description": "Exports the scene to Kiln on save, and shows the baked light in the viewport",
    "version": (1, 0, 0),
    "blender": (3, 4, 0),
    "location": "Properties > Scene, Object and Light",
    "category": "Lighting",
}

_PARTS = (options, operators, panels, handlers, live)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
