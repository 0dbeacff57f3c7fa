"""The steps that buttons, saves and the timer share, and what the last of them had to say."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from . import unsaved, viewport
from .common import KilnError, Warnings
from .export import Export


@dataclass
class Report:
    summary: str = ""
    warnings: Warnings = field(default_factory=Warnings)
    failed: bool = False

    def lines(self) -> Iterator[tuple[str, str]]:
        """Yields each message after its level."""
        yield from (("WARNING", text) for text in self.warnings)
        if self.summary:
            yield "ERROR" if self.failed else "INFO", self.summary


last = Report()
working = False  # while the scene's changes are the add-on's own, and no edits


def attempt(work: Callable[[], Report]) -> Report:
    """Runs a step, and keeps its report for the panel."""
    global last
    try:
        last = work()
    except Exception as error:  # on save, Blender would only print it
        last = failure(error)
    return last


def failure(error: Exception) -> Report:
    if isinstance(error, KilnError | OSError):
        return Report(str(error), failed=True)
    traceback.print_exception(error)
    return Report(f"The add-on failed with {error!r}; the system console has more", failed=True)


def announce(work: Callable[[], Report]) -> None:
    """Handlers cannot report as operators do. A failure must still be seen, or the bake would silently go stale."""
    report = attempt(work)
    for _, text in report.lines():
        print("Kiln:", text)
    if report.failed and not bpy.app.background and bpy.context.window:
        windows = bpy.context.window_manager
        windows.popup_menu(lambda menu, _: menu.layout.label(text=report.summary), title="Kiln", icon="ERROR")


@contextmanager
def _own_changes(context: bpy.types.Context) -> Iterator[None]:
    global working
    context.view_layer.update()
    before, working = working, True
    try:
        yield
    finally:
        context.view_layer.update()
        working = before


def shown_project() -> Path | None:
    holder = viewport.holder()
    return Path(holder["project"]) if holder else None


def export(context: bpy.types.Context, project: Path, lasting: bool = True) -> Report:
    """An export that is not lasting is taken back if the file is closed without being saved."""
    report, shown = Report(), shown_project()
    with _own_changes(context):
        viewport.take_off()
        try:
            unsaved.export = None
            made = unsaved.export = Export(context, project, report.warnings)
            unsaved.write(made, lasting)
            report.summary = f"Wrote {made.target}"
        finally:
            if shown:
                report.warnings |= attempt(lambda: show(context, shown)).warnings
    if not context.scene.for_kiln.project:
        context.scene.for_kiln.project = from_file(project)
    return report


def show(context: bpy.types.Context, project: Path) -> Report:
    with _own_changes(context):
        outcome = viewport.put_on(context, project)
    report = Report(f"Objects that show the bake: {len(outcome.lit)}")
    for names, cause in ((outcome.changed, "Changed since the bake"), (outcome.missing, "Not in the bake")):
        if names:
            more = f" and {len(names) - 10} more" if len(names) > 10 else ""
            report.warnings.add(f"{cause}: {', '.join(sorted(names)[:10])}{more}")
    return report


def from_file(folder: Path) -> str:
    """Returns a path that holds in another checkout, where there can be one."""
    same_drive = bpy.data.filepath and Path(bpy.data.filepath).anchor == folder.anchor
    return str(bpy.path.relpath(str(folder)) if same_drive else folder)
