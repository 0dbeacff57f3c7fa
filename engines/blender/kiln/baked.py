"""Reads what a bake says of one scene file. docs/reference/output.md describes the folder."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from .common import Array, Json, KilnError

_VERTEX = np.dtype([("source", "<u4"), ("uv", "<f4", 2)])
_SHARE = np.dtype([("triangle", "<u4"), ("weights", "<f4", (3, 2))])


@dataclass
class Patch:
    """The baked triangles of an object, or of one piece of it."""

    fingerprint: str
    piece: tuple[Path, int] | None  # where its lists are, unless its triangles are the source's own
    page: Path
    triangles: Array  # the source triangle that each lies in
    weights: Array  # for each corner, those of that triangle's three corners
    uvs: Array  # for each corner, its place on the page, from the bottom left

    @cached_property
    def shares(self) -> Array:
        """How much of its source each triangle is. That of a back is negative."""
        a, b = (self.weights[:, 1:, 1:] - self.weights[:, :1, 1:]).astype("f8").transpose(1, 2, 0)
        return np.asarray(a[0] * b[1] - a[1] * b[0])

    @property
    def twinned(self) -> Array:
        """Whether each triangle is a back, or a front that has one."""
        return np.isin(self.triangles, self.triangles[self.shares < 0])

    @staticmethod
    def whole(count: int, fingerprint: str = "", page: Path = Path(), uvs: Array | None = None) -> "Patch":
        weights = np.broadcast_to(np.eye(3, dtype="f4"), (count, 3, 3))
        return Patch(fingerprint, None, page, np.arange(count), weights, np.zeros((3 * count, 2)) if uvs is None else uvs)


@dataclass
class Bake:
    patches: dict[str, list[Patch]]  # by ID
    unmapped: set[str]


def revision(project: Path) -> str:
    """Returns text that changes whenever a chunk is written."""
    try:
        stamps = [path.stat().st_mtime_ns for path in (project / "baked").glob("chunks/*/bake.json")]
    except OSError:  # a chunk is being removed
        return ""
    return f"{len(stamps)} {sum(stamps)}"


def read_bake(project: Path, source: str) -> Bake:
    manifest = project / "baked" / "manifest.json"
    if not manifest.is_file():
        raise KilnError(f'{project} has no bake yet; run: kiln bake "{project}"')
    bake = Bake(defaultdict(list), set())
    try:
        listing = json.loads(manifest.read_bytes())
        if listing["version"] != 1:
            raise KilnError(f"{manifest} is from a newer Kiln; install that Kiln's add-on")
        for entry in listing["chunks"] + listing.get("prefabs", []):
            _add_chunk(bake, manifest.parent / entry["file"], source)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise KilnError(f"The bake in {project} cannot be read ({error}); bake again") from error
    return bake


def _add_chunk(bake: Bake, path: Path, source: str) -> None:
    chunk = json.loads(path.read_bytes())
    bake.unmapped |= {node["id"] for node in chunk.get("unmapped", ()) if node["source"] == source}
    renderers = [r for r in chunk["renderers"] if r["source"] == source]
    data = (path.parent / chunk["uvs"]).read_bytes() if renderers else b""
    for r in renderers:
        bake.patches[r["id"]].append(_patch(r, path, data, path.parent / chunk["pages"][r["page"]]["color"]))


def _patch(renderer: Json, chunk: Path, data: bytes, page: Path) -> Patch:
    origin = renderer["origin"]
    count, is_piece = origin["triangles"], origin.get("piece", False)
    vertices = np.frombuffer(data, _VERTEX, origin["vertices"], origin["offset"])
    corners = np.frombuffer(data, "<u4", 3 * count, origin["offset"] + vertices.nbytes)
    uvs = vertices["uv"][corners] * renderer["scale_offset"][:2] + renderer["scale_offset"][2:]
    uvs[:, 1] = 1 - uvs[:, 1]
    if not is_piece:
        return Patch.whole(count, origin["fingerprint"], page, uvs)
    shares = np.frombuffer(data, _SHARE, count, origin["offset"] + vertices.nbytes + corners.nbytes)
    weights = np.dstack([1 - shares["weights"].sum(axis=2), shares["weights"]])
    patch = Patch(origin["fingerprint"], (chunk, origin["offset"]), page, shares["triangle"].astype(int), weights, uvs)
    # Where faces share a UV map's texels, Blender's own bake keeps the last, which should be the front.
    order = np.argsort(patch.shares >= 0, kind="stable")
    uvs = uvs.reshape(-1, 3, 2)[order].reshape(-1, 2)
    return replace(patch, triangles=patch.triangles[order], weights=weights[order], uvs=uvs)
