"""Installs the add-on and runs the tests beside this file. addon_test.go starts it inside Blender."""

import os
import platform
import sys
import unittest
import warnings
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
# Blender warns of what it is about to drop, and of a relative path in a property that is not declared to take one.
warnings.simplefilter("error", DeprecationWarning)
warnings.simplefilter("error", RuntimeWarning)
if bpy.app.version < (4, 2, 0):
    module = "kiln"
    bpy.ops.preferences.addon_install(filepath=os.environ["KILN_ADDON"])
else:
    # Install from Disk runs this in another Python, which an unpacked Blender cannot start.
    from bl_pkg.cli.blender_ext import main

    module = "bl_ext.user_default.kiln"
    folder = bpy.utils.user_resource("EXTENSIONS", path="user_default", create=True)
    release = bpy.app.version_string.split()[0]
    versions = [f"--blender-version={release}", f"--python-version={platform.python_version()}"]
    assert main(["install-files", os.environ["KILN_ADDON"], "--local-dir", folder, *versions]) == 0
os.environ["KILN_MODULE"] = module
bpy.ops.preferences.addon_enable(module=module)
loader = unittest.TestLoader()
loader.testNamePatterns = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None
result = unittest.TextTestRunner(verbosity=2, warnings=False).run(loader.discover(str(Path(__file__).parent)))
bpy.ops.preferences.addon_disable(module=module)
assert result.testsRun and result.wasSuccessful() and not hasattr(bpy.types.Object, "for_kiln")
