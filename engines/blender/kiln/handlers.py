"""Exports on save, and keeps the bake out of the saved file."""

from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.app.handlers import persistent

from . import session, viewport
from .export import exports_on_save, find_project, recall_file, stamp_ids

_shown_before_save: Path | None = None
_projects_before_save: dict[str, Path | None] = {}  # by scene
_saving_again = False


@persistent
def before_save(*_: object) -> None:
    global _shown_before_save, _projects_before_save
    if _saving_again:
        return
    _projects_before_save = _relative_projects()
    _shown_before_save = session.shown_project()
    viewport.take_off()
    if exports_on_save(bpy.context.scene):
        stamp_ids(bpy.context.scene)
        recall_file(bpy.context.scene)


@persistent
def after_save(*_: object) -> None:
    if not _saving_again:
        session.announce(_export_and_show)


def _relative_projects() -> dict[str, Path | None]:
    scenes = bpy.data.scenes if bpy.data.filepath else ()
    return {s.name: find_project(s) for s in scenes if s.library is None and s.for_kiln.project.startswith("//")}


def _keep_projects() -> None:
    """Save As mends Blender's own relative paths, but not an add-on's, and tells the new folder only afterwards."""
    global _saving_again
    now = _relative_projects()
    moved = {name: project for name, project in _projects_before_save.items() if project and project != now[name]}
    for name, project in moved.items():
        bpy.data.scenes[name].for_kiln.project = session.from_file(project)
    if moved:
        _saving_again = True
        try:
            bpy.ops.wm.save_mainfile()
        finally:
            _saving_again = False


def _export_and_show() -> session.Report:
    context, report = bpy.context, session.Report()
    try:
        _keep_projects()
        if exports_on_save(context.scene) and (project := find_project(context.scene)):
            report = session.export(context, project)
    finally:
        if _shown_before_save:
            report.warnings |= session.show(context, _shown_before_save).warnings
    return report


def _hooks() -> list[tuple[list[Callable[..., None]], Callable[..., None]]]:
    handlers = bpy.app.handlers
    return [(handlers.save_pre, before_save), (handlers.save_post, after_save)]


def register() -> None:
    for handlers, hook in _hooks():
        handlers.append(hook)


def unregister() -> None:
    for handlers, hook in _hooks():
        handlers.remove(hook)
    if isinstance(bpy.data, bpy.types.BlendData):  # it is out of reach while Blender starts
        viewport.take_off()
