"""Exports a .blend, FBX or USD file for Kiln itself, which starts Blender for that alone."""

import json
import os
from pathlib import Path

import bpy

from . import identity, options
from .common import Json, KilnError, Warnings
from .document import SceneWriter
from .lights import describe_world, profile_path
from .placement import survey


def convert(path: str, folder: str) -> None:
    """Writes report.json and, unless that tells of an error, scene.glb and the image of any sky."""
    options.register()
    warnings, out = Warnings(), Path(folder)
    report: Json = {}
    try:
        report["parts"] = _open(path, warnings)
        _export(out, warnings)
    except (KilnError, RuntimeError) as error:
        # An operator's error ends with its cause, after any traceback.
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location: ")]
        report["error"] = lines[-1].removeprefix("Error: ")
        if "ASCII FBX" in report["error"]:
            report["error"] = "an FBX file that is text needs Blender 5"
    images = [bpy.path.abspath(i.filepath, library=i.library) for i in bpy.data.images if i.filepath and not i.packed_file]
    profiles = filter(None, map(profile_path, bpy.data.lights))
    report["inputs"] = sorted({os.path.abspath(name) for name in (*images, *profiles, *report.get("parts", ()))})
    (out / "report.json").write_text(json.dumps(report | {"warnings": list(warnings)}))


def _open(path: str, warnings: Warnings) -> list[str]:
    """Returns the other scene files that it links to."""
    kind = Path(path).suffix.lower()
    if kind == ".blend":
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
        libraries = [os.path.abspath(bpy.path.abspath(library.filepath)) for library in bpy.data.libraries]
        for missing in (name for name in libraries if not os.path.isfile(name)):
            warnings.add(f'The linked file "{Path(missing).name}" is missing, so its objects are left out')
        return libraries
    bpy.ops.wm.read_homefile(use_empty=True)
    if kind == ".fbx":
        # The newer importer reads text files too, and those from before 2011.
        (bpy.ops.wm.fbx_import if "fbx_import" in dir(bpy.ops.wm) else bpy.ops.import_scene.fbx)(filepath=path)
        return []
    if not bpy.app.build_options.usd:
        warnings.add("It is not baked, since this Blender was built without USD; install the one from blender.org")
        return []
    bpy.ops.wm.usd_import(filepath=path)
    return _usd_layers(path)


def _usd_layers(path: str) -> list[str]:
    if bpy.app.version < (3, 5, 0):  # it has no USD for Python
        return []
    from pxr import UsdUtils

    layers, _, unresolved = UsdUtils.ComputeAllDependencies(path)
    names = {os.path.abspath(name) for name in (*(layer.realPath for layer in layers), *unresolved)}
    return sorted(names - {os.path.abspath(path)})


def _export(out: Path, warnings: Warnings) -> None:
    scene = bpy.context.scene
    sky, files = describe_world(scene.world, warnings) if scene.world and scene.for_kiln.world else (None, {})
    if sky:
        sky |= options.typed(scene.world)
    placements = survey(bpy.context, warnings)
    for p in placements:
        if not p.owner.get(identity.KEY) or p.owner.library:
            p.id = ""  # Kiln derives one from the file's name, which no other file has
    (out / "scene.glb").write_bytes(SceneWriter(scene, warnings).encode("", placements, sky))
    for content in files.values():
        (out / "sky").write_bytes(content)
