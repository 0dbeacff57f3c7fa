"""While a bake is shown: follows its light, and tells a running watch of the camera and of edits that are not saved."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
from bpy.app.handlers import persistent
from mathutils import Vector

from . import images, session, unsaved, viewport
from .baked import list_chunks, live_folder
from .common import Y_UP, KilnError, metres_per_unit
from .export import exports_on_save, file_name, find_project, replace_file

_TICK_SECONDS, _RETRY_SECONDS = 0.1, 5.0
# Each write makes the watch start again, so during a drag it is left time to show the last one.
_DRAG_SECONDS = 1.0

due: dict[Callable[..., object], float] = {}  # when each step may next run

_edited_at: float | None = None  # the time of the first edit that has not been sent
_dragging = False  # whether there was an edit since the last tick
_world_edited = False
_focus = b""
_unsent: session.Report | None = None  # why the last edit could not be sent
_unreadable: list[object] = []  # the chunks' revisions, each time that reading failed since it last worked


@persistent
def note_edits(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    global _edited_at, _dragging, _world_edited
    if session.working:
        return
    world = depsgraph.id_type_updated("WORLD")
    placed = any(isinstance(u.id, bpy.types.Object) and u.is_updated_transform for u in depsgraph.updates)
    if world or placed or depsgraph.id_type_updated("LIGHT") or depsgraph.id_type_updated("COLLECTION"):
        _edited_at, _dragging, _world_edited = _edited_at or time.monotonic(), True, _world_edited or world


@persistent
def after_undo(*_: object) -> None:
    global _edited_at
    unsaved.export, _edited_at = None, time.monotonic()


@persistent
def before_closing(*_: object) -> None:
    global _edited_at
    unsaved.export = _edited_at = None
    images.remembered.clear()
    try:
        unsaved.take_back()
    except (KilnError, OSError) as error:
        print(f"Kiln: the project still has edits that were not saved ({error})")


def tick() -> float:
    """Returns the seconds until the next."""
    try:
        _keep_up(bpy.context)
    except Exception as error:  # Blender would drop the timer, and the light would silently go stale
        session.last = session.failure(error)
        return _RETRY_SECONDS
    return _TICK_SECONDS


def _keep_up(context: bpy.types.Context) -> None:
    shown = viewport.holder()
    busy = bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE")
    if shown and shown.name in context.scene.collection.children and not busy:
        project = Path(shown["project"])
        _paced(_follow, context, project)
        if live_folder(project):
            _send_focus(context, project)
            if context.mode == "OBJECT":
                _paced(_send_edits, context, project)


def _paced(step: Callable[[bpy.types.Context, Path], None], context: bpy.types.Context, project: Path) -> None:
    """Lets a step take a third of Blender's time at most, so that a large scene can still be worked on."""
    start = time.monotonic()
    if start >= due.get(step, 0):
        step(context, project)
        due[step] = start + 3 * (time.monotonic() - start)


def _follow(context: bpy.types.Context, project: Path) -> None:
    global _unreadable
    revisions: object = None
    with suppress(KilnError):
        revisions = list_chunks(project)
    if _unreadable == [revisions] * 2:
        return
    try:
        fits = viewport.renew_pages(context, viewport.holder())
    except KilnError as error:
        # Files that are being replaced can be read by the next tick. Only a fault that outlasts it is told.
        _unreadable = [*_unreadable[-1:], revisions]
        if _unreadable == [revisions] * 2:
            session.last = session.failure(error)
        return
    _unreadable = []
    if not fits and context.mode == "OBJECT":
        _paced(_rebuild, context, project)


def _rebuild(context: bpy.types.Context, project: Path) -> None:
    # The export's warnings stay in the panel.
    said = unsaved.export.writer.warnings if unsaved.export else {}
    unsent = session.last is _unsent
    session.attempt(lambda: session.show(context, project)).warnings.update(said)
    if _unsent and unsent:  # the light is still not that of the scene
        session.last = _unsent


def _send_edits(context: bpy.types.Context, project: Path) -> None:
    global _edited_at, _dragging, _unsent
    dragging, _dragging = _dragging, False
    if _edited_at is None or (dragging and time.monotonic() < _edited_at + _DRAG_SECONDS):
        return
    _edited_at, said = None, session.last
    if not session.attempt(lambda: _export(context, project)).summary and not said.failed:
        said.warnings.update(session.last.warnings)
        session.last = said
    _unsent = session.last if session.last.failed else None


def _export(context: bpy.types.Context, project: Path) -> session.Report:
    global _world_edited
    scene, made = context.scene, unsaved.export
    if not exports_on_save(scene) or find_project(scene) != project or not (project / file_name(scene)).is_file():
        return session.Report()
    world, _world_edited = _world_edited, False
    with suppress(ReferenceError):  # something that it placed has been deleted
        if made and made.project == project and made.move(scene):
            if world:
                made.read_world()
            unsaved.write(made, lasting=False)
            return session.Report(warnings=made.writer.warnings)
    return session.export(context, project, lasting=False)


def _send_focus(context: bpy.types.Context, project: Path) -> None:
    global _focus
    areas = [a for window in context.window_manager.windows for a in window.screen.areas if a.type == "VIEW_3D"]
    if not areas:
        return
    space = max(areas, key=lambda area: area.width * area.height).spaces.active
    view = space.region_3d
    eye = view.view_location.copy()  # an orthographic view has no place but what it looks at
    if view.view_perspective == "PERSP":
        eye += view.view_rotation @ Vector((0, 0, view.view_distance))
    elif view.view_perspective == "CAMERA" and (camera := space.camera or context.scene.camera):
        eye = camera.matrix_world.translation
    text = ",".join(f"{x:.2f}" for x in Y_UP[:3, :3] @ np.array(eye) * metres_per_unit(context.scene)).encode()
    path = project / ".kiln" / "focus"
    # A camera that rests leaves the focus to other viewers. A watch takes the file away when it ends.
    if text != _focus or not path.exists():
        _focus = text
        with suppress(KilnError, OSError):  # the light still comes, in another order
            replace_file(path, text)


def _hooks() -> list[tuple[list[Callable[..., None]], Callable[..., None]]]:
    handlers = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, note_edits),
        (handlers.undo_post, after_undo),
        (handlers.redo_post, after_undo),
        (handlers.load_pre, before_closing),
    ]


def register() -> None:
    for handlers, hook in _hooks():
        handlers.append(hook)
    bpy.app.timers.register(tick, first_interval=_TICK_SECONDS, persistent=True)


def unregister() -> None:
    """Blender calls this as it quits."""
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    for handlers, hook in _hooks():
        handlers.remove(hook)
    before_closing()
