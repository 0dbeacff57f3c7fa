"""bpy.ops.kiln.export, apply and remove."""

from pathlib import Path

import bpy
from bpy.props import StringProperty

from . import session, viewport
from .common import RELATIVE_PATH, KilnError
from .export import find_project


class _OnProject:
    directory: StringProperty(
        name="Project",
        subtype="DIR_PATH",
        options={"SKIP_SAVE", *RELATIVE_PATH},
        description="The Kiln project's folder, if not the scene's",
    )

    def run(self, context: bpy.types.Context, project: Path) -> session.Report:
        raise NotImplementedError

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        def work() -> session.Report:
            project = find_project(context.scene, self.directory)
            if project is None:
                raise KilnError("Choose the project's folder in Properties > Scene > Kiln")
            report: session.Report = self.run(context, project)
            return report

        report = session.attempt(work)
        for level, text in report.lines():
            self.report({level}, text)
        return {"CANCELLED" if report.failed else "FINISHED"}


class Export(_OnProject, bpy.types.Operator):
    """Write the scene into the Kiln project. From then on, each save does"""

    bl_idname, bl_label, bl_options = "kiln.export", "Export", {"UNDO"}

    def run(self, context: bpy.types.Context, project: Path) -> session.Report:
        return session.export(context, project)


class Apply(_OnProject, bpy.types.Operator):
    """Show the baked light on the scene's objects, in Material Preview, and follow rebakes"""

    bl_idname, bl_label, bl_options = "kiln.apply", "Show Bake", {"UNDO"}

    def run(self, context: bpy.types.Context, project: Path) -> session.Report:
        return session.show(context, project)


class Remove(bpy.types.Operator):
    """Take the baked light off the scene's objects"""

    bl_idname, bl_label, bl_options = "kiln.remove", "Hide Bake", {"UNDO"}

    def execute(self, _context: bpy.types.Context) -> set[str]:
        viewport.take_off()
        return {"FINISHED"}


register, unregister = bpy.utils.register_classes_factory((Export, Apply, Remove))
