"""Writes the scene into a project, whole or not at all."""

import os
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from . import identity, options
from .common import Json, KilnError, Warnings
from .document import SceneWriter
from .glb import read_own
from .lights import SKIES, describe_world
from .placement import rendered, survey

_UNSAVED = "untitled.glb"


def find_project(scene: bpy.types.Scene, given: str = "") -> Path | None:
    if folder := given or scene.for_kiln.project:
        if folder.startswith("//") and not bpy.data.filepath:
            raise KilnError("The project's folder is relative to this file, which has not been saved; save it")
        return Path(os.path.abspath(os.path.expanduser(bpy.path.abspath(folder))))
    above = Path(bpy.data.filepath).parents if bpy.data.filepath else ()
    return next((parent for parent in above if (parent / "kiln.toml").is_file()), None)


def exports_on_save(scene: bpy.types.Scene) -> bool:
    return bool(scene.for_kiln.project and scene.for_kiln.on_save)


def file_name(scene: bpy.types.Scene) -> str:
    """Returns the scene's file in the project. It outlasts Save As, or each new version would be one more copy of the world."""
    name = str(scene.for_kiln.file).strip().replace("\\", "/")
    if name in ("", _UNSAVED):
        stem = Path(bpy.data.filepath).stem or "untitled"
        return (stem if len(bpy.data.scenes) == 1 else f"{stem}-{bpy.path.clean_name(scene.name)}") + ".glb"
    if re.search(r"^/|:|(^|/)\.", name):
        raise KilnError(f'The File "{name}" must be a name in the project, such as "town.glb" or "levels/town.glb"')
    return name if name.lower().endswith(".glb") else name + ".glb"


def stamp_ids(scene: bpy.types.Scene) -> None:
    identity.stamp(rendered(scene.collection))


def recall_file(scene: bpy.types.Scene) -> None:
    """The first export on save comes after the .blend is written, which therefore lacks its File."""
    if scene.for_kiln.file in ("", _UNSAVED) and bpy.data.filepath and (project := find_project(scene)):
        target = project / file_name(scene)
        if target.is_file() and not _not_ours(read_own(target), scene, _from_folder(bpy.data.filepath, project)):
            scene.for_kiln.file = target.name


@dataclass
class Files:
    """A scene's file, and the images that it names."""

    target: Path
    data: bytes
    skies: dict[str, bytes]

    @staticmethod
    def read(target: Path) -> "Files":
        images = [image for image in [_sky_image(target)] if image and (target.parent / image).is_file()]
        return Files(target, target.read_bytes(), {image: (target.parent / image).read_bytes() for image in images})

    def write(self, outdated: Path | None = None) -> None:
        """The scene's file goes last. Outdated is one that it takes the place of."""
        folder = self.target.parent
        old_skies = {_sky_image(path) for path in (self.target, outdated) if path}
        for path, content in self.skies.items():
            replace_file(folder / path, content)
        replace_file(self.target, self.data)
        if outdated:
            _patiently(outdated.unlink)
        for image in filter(None, old_skies - self.skies.keys()):
            if all(_sky_image(other) != image for other in folder.glob("*.glb")):
                _patiently(partial((folder / image).unlink, missing_ok=True))


class Export:
    """The scene, worked out for a project. Its objects can then move and its lights change, at little cost."""

    def __init__(self, context: bpy.types.Context, project: Path, warnings: Warnings) -> None:
        scene, self.name = context.scene, file_name(context.scene)
        self.scene, self.project, self.target = scene, project, project / self.name
        if not project.is_dir():
            raise KilnError(f"There is no folder {project}; make it, or choose the project in Properties > Scene > Kiln")
        self.blend = _from_folder(bpy.data.filepath, project) if bpy.data.filepath else ""
        if self.target.exists() and (fault := _not_ours(read_own(self.target), scene, self.blend)):
            raise KilnError(f"{self.target} {fault}; delete it, or set another File in Properties > Scene > Kiln")
        stamp_ids(scene)
        self.writer, self.objects = SceneWriter(scene, warnings), rendered(scene.collection)
        self.sky: Json | None = None
        self.skies: dict[str, bytes] = {}
        self.read_world()
        self.placements = survey(context, warnings)
        self.poses = {p.owner: np.array(p.owner.matrix_world) for p in self.placements}

    def read_world(self) -> None:
        world = self.scene.world if self.scene.for_kiln.world else None
        self.sky, self.skies = describe_world(world, self.writer.warnings) if world else (None, {})
        if self.sky:
            self.sky |= options.typed(world)

    def move(self, scene: bpy.types.Scene) -> bool:
        """Takes the objects' new places. Returns False if more has changed, so that it has to be made anew."""
        if scene != self.scene or file_name(scene) != self.name or rendered(scene.collection) != self.objects:
            return False
        poses = {owner: np.array(owner.matrix_world) for owner in self.poses}
        for p in (p for p in self.placements if not np.array_equal(poses[p.owner], self.poses[p.owner])):
            if not p.is_instance:
                p.matrix = poses[p.owner]
            elif "~" in p.id or np.linalg.det(self.poses[p.owner]) == 0:  # such an ID holds the place
                return False
            else:
                p.matrix = poses[p.owner] @ np.linalg.solve(self.poses[p.owner], p.matrix)
        self.poses = poses
        return True

    def write(self) -> None:
        """Everything is built before anything is written."""
        files = Files(self.target, self.writer.encode(self.blend, self.placements, self.sky), self.skies)
        unsaved = self.project / _UNSAVED
        renamed = self.scene.for_kiln.file == _UNSAVED != self.name and unsaved.is_file() and read_own(unsaved)
        files.write(unsaved if renamed else None)
        if self.scene.for_kiln.file != self.name:
            self.scene.for_kiln.file = self.name


def _from_folder(path: str, folder: Path) -> str:
    """Returns a path that holds in another checkout, where there can be one."""
    return Path(os.path.relpath(path, folder) if Path(path).anchor == folder.anchor else path).as_posix()


def _not_ours(document: Json | None, scene: bpy.types.Scene, blend: str) -> str:
    """Says whose a file is, if replacing it would lose another part of the world."""
    if document is None:
        return "was not written by this add-on"
    writer = document["asset"].get("extras", {}).get("blend")
    if writer and writer != blend and scene.for_kiln.file in ("", _UNSAVED):
        return f"is the export of {writer}"
    # A copy of a scene has its File too.
    other = bpy.data.scenes.get(document["scenes"][0]["name"])
    if other and other != scene and other.for_kiln.file == scene.for_kiln.file:
        return f'is the export of the scene "{other.name}"'
    return ""


def _sky_image(path: Path) -> str | None:
    """Returns the image that an earlier export wrote beside this file."""
    document = read_own(path) if path.is_file() else None
    image = document["scenes"][0]["extras"]["kiln"].get("sky", {}).get("image", "") if document else ""
    return image if re.fullmatch(SKIES + r"/[0-9a-f]{16}\.(hdr|exr)", image) else None


def replace_file(path: Path, data: bytes) -> None:
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    if path.is_file() and not path.stat().st_mode & 0o200:
        raise KilnError(f"{path} is read-only; check it out, or make it writable")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".kiln-{secrets.token_hex(8)}")  # hidden, so that Kiln passes over it
    try:
        draft.write_bytes(data)
        _patiently(partial(draft.replace, path))
    finally:
        draft.unlink(missing_ok=True)


def _patiently(step: Callable[[], object]) -> None:
    """Tries for about two seconds, since Windows refuses to replace or delete a file while Kiln reads it."""
    for doublings in range(11):
        try:
            step()
        except PermissionError:
            time.sleep(0.001 * 2**doublings)
        else:
            return
    step()
