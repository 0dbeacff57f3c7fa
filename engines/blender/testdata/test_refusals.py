"""Saving while Windows refuses to replace a file that Kiln is reading."""

from pathlib import Path
from unittest import mock

import bpy
import kit


class Refusals(kit.Case):
    def save_refused(self, times):
        kit.shape("cube", "First")
        self.save()
        kit.shape("cube", "Second")
        refusals, replace = iter(range(times)), Path.replace

        def refuse(draft, path):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied", str(path))
            return replace(draft, path)

        with mock.patch.object(Path, "replace", refuse), mock.patch("time.sleep"):
            bpy.ops.wm.save_mainfile()
        self.assertEqual(list(self.project.glob(".kiln-*")), [])

    def test_a_brief_one_is_waited_out(self):
        self.save_refused(5)
        self.assertFalse(kit.report().failed, kit.report().summary)
        self.assertIn("Second", self.extras())

    def test_a_lasting_one_is_told(self):
        self.save_refused(1000)
        self.assertIn("level.glb", kit.report().summary)
        self.assertTrue(kit.report().failed)
        self.assertEqual(list(self.extras()), ["First"])
