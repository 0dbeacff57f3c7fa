"""Writes a small coloured hill and three turned copies of it, and packs them with gltfpack and gltf-pipeline."""

import base64
import json
import math
import os
import struct
import subprocess

N = 18
cells = [(x, z) for z in range(N) for x in range(N)]
positions = [(x, math.sin(x / 3) * math.cos(z / 2), z) for x, z in cells]
normals = [(math.sin(x) * math.cos(z), math.cos(x), math.sin(x) * math.sin(z)) for x, z in cells]
colors = [(x / N, z / N, 0.5) for x, z in cells]
indices = [z * N + x + k for x, z in cells if max(x, z) < N - 1 and (x * z) % 7 != 3 for k in (0, N, 1, 1, N, N + 1)]
blob = b"".join(struct.pack("<3f", *v) for v in positions + normals + colors) + struct.pack(f"<{len(indices)}H", *indices)
vectors = [{"bufferView": 0, "byteOffset": 12 * N * N * i, "componentType": 5126, "count": N * N, "type": "VEC3"} for i in range(3)]
with open("hill.gltf", "w") as out:
    json.dump({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"mesh": 0, "translation": [40 * i, 0, 0], "rotation": [0, math.sin(i), 0, math.cos(i)]} for i in range(3)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2}, "indices": 3}]}],
        "accessors": vectors + [{"bufferView": 0, "byteOffset": 36 * N * N, "componentType": 5123, "count": len(indices), "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(blob)}],
        "buffers": [{"byteLength": len(blob), "uri": "data:application/octet-stream;base64," + base64.b64encode(blob).decode()}],
    }, out)
for name, flags in {"plain": "-noq", "quantized": "", "meshopt-ext": "-cc -mi -vpf", "meshopt-khr": "-cz -ce khr -mi"}.items():
    subprocess.run(["gltfpack", "-i", "hill.gltf", "-o", f"hill-{name}.glb", *flags.split()], check=True)
subprocess.run(["gltf-pipeline", "-i", "hill-plain.glb", "-o", "hill-draco.glb", "-d"], check=True)
os.remove("hill.gltf")
