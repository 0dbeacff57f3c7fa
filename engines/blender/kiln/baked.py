"""Reads what a bake says of one scene file. docs/reference/output.md describes the folder."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from .common import Array, Json, KilnError, short_hash

_MANIFEST = "manifest.json"
_VERTEX = np.dtype([("source", "<u4"), ("uv", "<f4", 2)])
_SHARE = np.dtype([("triangle", "<u4"), ("weights", "<f4", (3, 2))])


@dataclass
class Patch:
    """The baked triangles of an object, or of one piece of it."""

    fingerprint: str
    piece: tuple[Path, int] | None  # where its lists are, unless its triangles are the source's own
    page: str  # a key of Bake.pages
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
    def whole(count: int, fingerprint: str = "", page: str = "", uvs: Array | None = None) -> "Patch":
        weights = np.broadcast_to(np.eye(3, dtype="f4"), (count, 3, 3))
        return Patch(fingerprint, None, page, np.arange(count), weights, np.zeros((3 * count, 2)) if uvs is None else uvs)


@dataclass
class Bake:
    patches: dict[str, list[Patch]] = field(default_factory=lambda: defaultdict(list))  # by ID
    unmapped: set[str] = field(default_factory=set)
    pages: dict[str, bytes] = field(default_factory=dict)
    layouts: dict[str, str] = field(default_factory=dict)  # for each chunk that has a part, a hash of all but its light


def live_folder(project: Path) -> Path | None:
    """Returns where a watch that runs on the project keeps its live light."""
    try:
        folder = Path((project / ".kiln" / "live-folder").read_text("utf-8"))
    except (OSError, ValueError):
        return None
    return folder if (folder / _MANIFEST).is_file() else None


def list_chunks(project: Path) -> tuple[Path, dict[str, str]]:
    """Returns the folder with the newest light and, by each chunk's file, text that changes when the chunk does."""
    folder = live_folder(project) or project / "baked"
    manifest = folder / _MANIFEST
    if not manifest.is_file():
        raise KilnError(f'{project} has no bake yet; run: kiln "{project}"')
    with _reading(folder):
        listing = json.loads(manifest.read_bytes())
        if listing["version"] != 1:
            raise KilnError(f"{manifest} is from a newer Kiln; install that Kiln's add-on")
        files = [entry["file"] for entry in listing["chunks"] + listing.get("prefabs", [])]
        return folder, {file: _revision((folder / file).with_name("bake.json")) for file in files}


def _revision(path: Path) -> str:
    try:
        status = path.stat()
    except FileNotFoundError:  # its chunk is being replaced
        return ""
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise KilnError(f"The bake in {folder} cannot be read ({error}); bake again") from error


def read_bake(folder: Path, chunks: Iterable[str], source: str) -> Bake:
    bake = Bake()
    with _reading(folder):
        for chunk in chunks:
            try:
                _add_chunk(bake, folder, chunk, source)
            except (OSError, ValueError, LookupError):  # Kiln may have been replacing its files
                _add_chunk(bake, folder, chunk, source)
    return bake


def _add_chunk(bake: Bake, folder: Path, file: str, source: str) -> None:
    path = folder / file
    chunk = json.loads(path.read_bytes())
    unmapped = {node["id"] for node in chunk.get("unmapped", ()) if node["source"] == source}
    renderers = [r for r in chunk["renderers"] if r["source"] == source]
    data = (path.parent / chunk["uvs"]).read_bytes() if any("origin" in r for r in renderers) else b""
    patches = [(r["id"], _patch(r, path, data, f"{file} {r['page']}")) for r in renderers if "origin" in r]
    used = {r["page"] for r in renderers}
    bake.pages |= {f"{file} {i}": (path.parent / chunk["pages"][i]["color"]).read_bytes() for i in used}
    bake.unmapped |= unmapped
    for key, patch in patches:
        bake.patches[key].append(patch)
    if renderers or unmapped:
        listed = sorted(json.dumps(r | {"node": 0}) for r in renderers) + sorted(unmapped)
        bake.layouts[file] = short_hash(json.dumps(listed).encode() + data, 16)


def _patch(renderer: Json, chunk: Path, data: bytes, page: str) -> Patch:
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
