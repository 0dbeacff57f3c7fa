"""Builds a binary glTF file, and reads the JSON of one."""

import json
import struct
from pathlib import Path

from .common import Array, Json, KilnError

GENERATOR = "Kiln add-on for Blender"

_VERTICES, _INDICES = 34962, 34963
_FLOAT, _UINT32 = 5126, 5125


class Document:
    def __init__(self) -> None:
        self.json: Json = {"asset": {"version": "2.0", "generator": GENERATOR}}
        self.blob = bytearray()

    def add(self, kind: str, item: Json) -> int:
        """Appends to one of the file's lists, and returns the index."""
        items = self.json.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def extension(self, name: str) -> str:
        used = self.json.setdefault("extensionsUsed", [])
        if name not in used:
            used.append(name)
        return name

    def view(self, data: bytes, **more: int) -> int:
        start = len(self.blob)
        self.blob += data + bytes(-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data), **more})

    def attribute(self, rows: Array) -> int:
        accessor = {"componentType": _FLOAT, "count": len(rows), "type": f"VEC{rows.shape[1]}"}
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", {"bufferView": self.view(rows.tobytes(), target=_VERTICES), **accessor, **bounds})

    def indices(self, values: Array) -> int:
        view = self.view(values.tobytes(), target=_INDICES)
        return self.add("accessors", {"bufferView": view, "componentType": _UINT32, "count": len(values), "type": "SCALAR"})

    def encode(self) -> bytes:
        buffers = {"buffers": [{"byteLength": len(self.blob)}]} if self.blob else {}
        try:
            # In order, so that the file does not depend on which of its lists was made first.
            whole = dict(sorted((self.json | buffers).items()))
            text = json.dumps(whole, separators=(",", ":"), allow_nan=False).encode()
        except (TypeError, ValueError) as error:
            raise KilnError(f"A custom property or a setting cannot be written as glTF: {error}") from error
        text += b" " * (-len(text) % 4)
        if len(text) + len(self.blob) > 2**32 - 32:
            raise KilnError("The scene is over the 4 GiB that a .glb can hold; split it into several files")
        chunks = [struct.pack("<I4s", len(text), b"JSON"), text]
        if self.blob:
            chunks += [struct.pack("<I4s", len(self.blob), b"BIN"), bytes(self.blob)]
        return b"".join([struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, chunks))), *chunks])


def read_own(path: Path) -> Json | None:
    """Returns the JSON of a file that this add-on wrote, or None for any other."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(20)[12:16], "little")
        try:
            document: Json = json.loads(file.read(min(length, path.stat().st_size)))
            return document if document["asset"]["generator"] == GENERATOR else None
        except (ValueError, KeyError, TypeError):
            return None
