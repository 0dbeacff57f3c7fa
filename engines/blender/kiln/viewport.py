"""Puts a bake on the scene's objects, and takes it off.

The artist's meshes and materials are never changed. All that is added is marked, and nothing is
remembered elsewhere, so it can be taken off after an undo or from an autosave too.
"""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from . import lit_material, lit_mesh, swap
from .baked import Bake, Patch, list_chunks, read_bake
from .common import Warnings, metres_per_unit, short_hash
from .export import file_name
from .geometry import Geometry
from .placement import Placement, survey
from .shading import Surface

_MARK = "made_by_kiln"
_KINDS = ("objects", "meshes", "materials", "images", "node_groups", "collections")


@dataclass
class Outcome:
    """The names of the objects, by what became of them."""

    lit: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # their meshes, since the bake
    missing: list[str] = field(default_factory=list)  # from the bake


def holder() -> bpy.types.Collection | None:
    """Returns the collection that is there while a bake is shown, with its "project", "revisions" and "layouts"."""
    return next((c for c in bpy.data.collections if _MARK in c and c.library is None), None)


def take_off() -> None:
    made = [item for kind in _KINDS for item in getattr(bpy.data, kind) if _MARK in item and item.library is None]
    if not made:
        return
    groups = {item for item in made if isinstance(item, bpy.types.NodeTree)}
    for o in bpy.data.objects:
        for modifier in [m for m in o.modifiers if m.type == "NODES" and m.node_group in groups]:
            o.modifiers.remove(modifier)
    for stand_in in [item for item in made if "hides_in" in item and item.parent and item["hides_in"]["scene"]]:
        scene, layer, selected = (stand_in["hides_in"][key] for key in ("scene", "layer", "selected"))
        with suppress(RuntimeError):  # it has left the view layer since
            view_layer = scene.view_layers.get(layer, scene.view_layers[0])
            stand_in.parent.hide_set(False, view_layer=view_layer)
            stand_in.parent.select_set(bool(selected), view_layer=view_layer)
    # A mesh to which the modifier was applied meanwhile must not be left without materials.
    for mesh in [m for m in bpy.data.meshes if _MARK not in m]:
        for slot, material in enumerate(mesh.materials):
            if material and _MARK in material:
                mesh.materials[slot] = material.get("copy_of")
    bpy.data.batch_remove(made)


def put_on(context: bpy.types.Context, project: Path) -> Outcome:
    folder, revisions = list_chunks(project)
    bake = read_bake(folder, revisions, file_name(context.scene))
    take_off()
    try:
        dresser = _Dresser(context, bake)
        notes = {"project": str(project), "revisions": json.dumps(revisions), "layouts": json.dumps(bake.layouts)}
        for key, note in notes.items():
            dresser.collection[key] = note
        owned = defaultdict(list)
        for placed in survey(context, Warnings()):
            if placed.geometry:
                owned[placed.owner].append((placed, placed.geometry))
        for owner, meshes in owned.items():
            dresser.dress(owner, meshes)
        # These come last, since Blender goes over the whole view layer after each change to it.
        context.scene.collection.children.link(dresser.collection)
        for owner in dresser.replaced:
            owner.hide_set(True, view_layer=context.view_layer)
    except Exception:
        take_off()
        raise
    return dresser.outcome


def renew_pages(context: bpy.types.Context, shown: bpy.types.Collection) -> bool:
    """Puts new light in the images that are shown. Returns False if a chunk has a new layout, which takes put_on."""
    folder, now = list_chunks(Path(shown["project"]))
    seen, layouts = (json.loads(shown.get(key, "{}")) for key in ("revisions", "layouts"))
    fits: bool = layouts.keys() <= now.keys()
    changed = [chunk for chunk in now if now[chunk] != seen.get(chunk)]
    if not changed:
        return fits
    images = {image.get("page"): image for image in bpy.data.images if _MARK in image and image.library is None}
    for chunk in changed:
        bake = read_bake(folder, [chunk], file_name(context.scene))
        if bake.layouts.get(chunk) != layouts.get(chunk):
            fits = False
            continue
        for page in bake.pages.keys() & images.keys():
            _fill(images[page], bake.pages[page])
        seen[chunk] = now[chunk]
    shown["revisions"] = json.dumps(seen)
    for area in (area for window in context.window_manager.windows for area in window.screen.areas):
        area.tag_redraw()
    return fits


def _new_page(page: str, exr: bytes) -> bpy.types.Image:
    image = _marked(bpy.data.images.new("Kiln Page", 1, 1, float_buffer=True, is_data=True))
    image["page"] = page
    image.use_half_precision = False  # or the viewport would clamp a page of floats
    _fill(image, exr)
    return image


def _fill(image: bpy.types.Image, exr: bytes) -> None:
    """The file is packed, or Blender would read it later, when it may be another bake's."""
    content = short_hash(exr, 16)
    if image.get("content") != content:
        image["content"] = content
        image.pack(data=exr, data_len=len(exr))
        image.source = "FILE"
        image.buffers_free()
        image.update_tag()


def _marked(item: bpy.types.ID) -> bpy.types.ID:
    item[_MARK] = True
    return item


class _Dresser:
    def __init__(self, context: bpy.types.Context, bake: Bake) -> None:
        self.layer, self.bake, self.outcome = context.view_layer, bake, Outcome()
        self.metres = metres_per_unit(context.scene)
        self.collection = _marked(bpy.data.collections.new(swap.NAME))
        self.collection.hide_render = self.collection.hide_select = True
        self.group = _marked(bpy.data.node_groups.new(swap.NAME, "GeometryNodeTree"))
        swap.fill(self.group)
        self.pages: dict[str, bpy.types.Image] = {}
        self.materials: dict[tuple[Surface, str, bool], bpy.types.Material] = {}
        self.meshes: dict[tuple[object, ...], bpy.types.Mesh] = {}
        self.replaced: list[bpy.types.Object] = []  # by stand-ins

    def dress(self, owner: bpy.types.Object, meshes: list[tuple[Placement, Geometry]]) -> None:
        found = [(placed, geometry, self._patches(placed, geometry)) for placed, geometry in meshes]
        if not any(patches for _, _, patches in found):
            return
        placed, geometry, patches = found[0]
        if len(found) == 1 and not placed.is_instance and not (owner.library or owner.override_library):
            # The object's own slots may override the first materials, so those are left empty.
            swap.attach(owner, self.group, self._lit(placed, geometry, patches, len(owner.material_slots)), geometry.loops)
        elif owner.visible_get(view_layer=self.layer):
            # An instance or a linked object can take no modifier, so stand-ins follow it while it is hidden.
            for placed, geometry, patches in found:
                stand_in = self._lit(placed, geometry, patches, 0)
                stand_in.parent = owner
                stand_in.matrix_parent_inverse = owner.matrix_world.inverted_safe() @ Matrix(placed.matrix.tolist())
                self.collection.objects.link(stand_in)
            stand_in["hides_in"] = {"scene": self.layer.id_data, "layer": self.layer.name, "selected": owner.select_get()}
            self.replaced.append(owner)

    def _patches(self, placed: Placement, geometry: Geometry) -> list[Patch]:
        baked = self.bake.patches.get(placed.id, [])
        fitting = [patch for patch in baked if patch.fingerprint == geometry.fingerprint]
        # While a bake is under way, an object that has moved may be in two chunks.
        for patches in (fitting, *([patch] for patch in fitting)):
            if patches and lit_mesh.covers(geometry, patches):
                self.outcome.lit.append(placed.name)
                return patches
        if baked and not fitting:
            self.outcome.changed.append(placed.name)
        elif placed.id not in self.bake.unmapped and not placed.source.for_kiln.proxy_for:
            self.outcome.missing.append(placed.name)
        return []

    def _lit(self, placed: Placement, geometry: Geometry, patches: list[Patch], empty_slots: int) -> bpy.types.Object:
        """Without patches, the mesh keeps its own materials."""
        materials: list[bpy.types.Material | None] = [None] * empty_slots
        shown, indices = patches or [Patch.whole(len(geometry.slots))], []
        for patch in shown:
            slots, twinned = geometry.slots[patch.triangles], patch.twinned
            indices.append(len(materials) + slots + twinned * len(placed.surfaces))
            for culled in (False, True) if twinned.any() else (False,):
                materials += [self._material(s, patch.page, culled) if patches else s.material for s in placed.surfaces]
        # Instances may differ only in their lightmap UVs, and adding a material takes Blender a pass over every object.
        key = (geometry, *(patch.piece for patch in shown), *materials)
        if key in self.meshes:
            mesh = self.meshes[key].copy()
        else:
            scale = np.linalg.norm(placed.matrix[:3, :3], axis=0).clip(1e-9, None) * self.metres
            mesh = self.meshes[key] = _marked(lit_mesh.build("Kiln", geometry, shown, scale))
            for material in materials:
                mesh.materials.append(material)
            mesh.polygons.foreach_set("material_index", np.concatenate(indices).astype("i4"))
        lit_mesh.place(mesh, shown)
        return _marked(bpy.data.objects.new(f"{placed.name} (Kiln)", mesh))

    def _material(self, surface: Surface, page: str, culled: bool) -> bpy.types.Material:
        """A face and its back are culled from behind, so that only one of them is drawn."""
        if page not in self.pages:
            self.pages[page] = _new_page(page, self.bake.pages[page])
        key = (surface, page, culled)
        if key not in self.materials:
            material = self.materials[key] = _marked(lit_material.blank(surface))
            material["copy_of"] = surface.material
            material.use_backface_culling |= culled
            lit_material.relight(material, surface, self.pages[page])
        return self.materials[key]
