"""Blender's images as files that Kiln reads. A file that is already one is passed on as it is."""

import re
import struct
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import bpy
import numpy as np

from .common import Array, short_hash
from .levels import ALPHA, GREY, LUMINANCE, RAMP, Level

_PNG, _JPEG, _RADIANCE, _EXR = b"\x89PNG\r\n\x1a\n", b"\xff\xd8", b"#?", b"v/1\x01"
_ATTRIBUTE = re.compile(rb"([^\0]+)\0[^\0]+\0(.{4})", re.DOTALL)  # in OpenEXR, its name and length

_T = TypeVar("_T")

# What was worked out from the pixels of files, which takes seconds for a large one, with the state of those files.
remembered: dict[object, tuple[object, Any]] = {}


def texture_file(channels: Sequence[Level | None], srgb: bool) -> tuple[bytes, str] | None:
    """Returns a file and its MIME type, or None if an image is missing. A channel that is None may hold anything."""
    images = list(dict.fromkeys(level.texture.image for level in channels if level and level.texture))
    colors = images[0].colorspace_settings
    if len(images) == 1 and (colors.name == "sRGB" if srgb else colors.is_data) and _are_as_stored(channels, srgb):
        stored = _stored(images[0])
        if stored.startswith((_PNG, _JPEG)):
            return stored, "image/png" if stored.startswith(_PNG) else "image/jpeg"
    recipe = (srgb, *(level and _recipe(level) for level in channels))
    return _remember(images, recipe, lambda: _merged(channels, images, srgb))


def mean_color(image: bpy.types.Image) -> Array:
    def measure() -> Array:
        pixels = _linear_pixels(image)
        return np.ones(3) if pixels is None else pixels[..., :3].mean(axis=(0, 1), dtype="f8")

    return _remember([image], "mean", measure)


def is_cut_out(alpha: Level, image: bpy.types.Image) -> bool:
    """Reports whether alpha is solid or clear nearly everywhere, so that rounding it changes under 1% of the light."""

    def measure() -> bool:
        pixels = _linear_pixels(image)
        values = np.ones(1) if pixels is None else _values(alpha, pixels)
        return bool(np.abs(values - values.round()).mean() < 0.01)

    return _remember([image], _recipe(alpha), measure)


def _recipe(level: Level) -> object:
    return level.texture and level.texture.image.name_full, level.channel, level.curve.tobytes()


def _remember(images: list[bpy.types.Image], recipe: object, work: Callable[[], _T]) -> _T:
    files = [_stored(image) for image in images]
    if not all(files):
        return work()
    key = (recipe, *(image.name_full for image in images))
    state = [short_hash(file, 32) for file in files], [(i.colorspace_settings.name, i.alpha_mode) for i in images]
    if key not in remembered or remembered[key][0] != state:
        remembered[key] = state, work()
    result: _T = remembered[key][1]
    return result


def _are_as_stored(channels: Sequence[Level | None], srgb: bool) -> bool:
    """A map of data that is read as grey has that in each of its colours."""
    used = [(level, (i,) if srgb else (i, GREY)) for i, level in enumerate(channels) if level]
    return all(level.channel in own and np.allclose(level.curve, RAMP) for level, own in used)


def _values(level: Level, pixels: Array) -> Array:
    given = pixels[..., :3] @ LUMINANCE.astype("f4") if level.channel == GREY else pixels[..., level.channel]
    return np.asarray(np.interp(given, RAMP, level.curve))


def _merged(channels: Sequence[Level | None], images: list[bpy.types.Image], srgb: bool) -> tuple[bytes, str] | None:
    sources = {image: pixels for image in images if (pixels := _linear_pixels(image)) is not None}
    if len(sources) < len(images):
        return None
    width, height = np.max([image.size for image in images], axis=0)
    merged = np.ones((height, width, 4), "f4")
    for i, level in enumerate(channels):
        if level:
            values = _values(level, sources[level.texture.image]) if level.texture else level.curve[:1, None]
            rows, columns = np.arange(height) * len(values) // height, np.arange(width) * values.shape[1] // width
            merged[..., i] = values[np.ix_(rows, columns)]
    if srgb:
        rgb = merged[..., :ALPHA].clip(0, 1)
        merged[..., :ALPHA] = np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055)
    return _png(merged), "image/png"


def sky_file(image: bpy.types.Image) -> tuple[bytes, str] | None:
    """Returns a linear file and its extension, or None if the image is missing."""
    stored = _stored(image)
    if stored.startswith(_RADIANCE):
        return stored, ".hdr"
    # Cycles 5 darkens such a sky by its alpha.
    straight = bpy.app.version >= (5, 0, 0) and image.is_float and image.alpha_mode == "STRAIGHT"
    if stored.startswith(_EXR) and _kiln_reads(stored) and not straight:
        return stored, ".exr"
    pixels = _linear_pixels(image)
    return None if pixels is None else (_radiance(pixels[..., :3] * (pixels[..., 3:] if straight else 1)), ".hdr")


def _kiln_reads(exr: bytes) -> bool:
    """It has compressions up to PIZ, and needs the table of blocks, which Blender 5.2 leaves empty when it packs."""
    piz, at, attributes = 4, 8, {}
    while found := _ATTRIBUTE.match(exr, at):
        at = found.end() + int.from_bytes(found[2], "little")
        attributes[found[1]] = exr[found.end() : at]
    return attributes.get(b"compression", b"\xff") <= bytes([piz]) and any(exr[at + 1 : at + 9])


def _stored(image: bpy.types.Image) -> bytes:
    """Returns the image's file, unless it has none or has been painted on since."""
    if image.is_dirty or image.source != "FILE":
        return b""
    if image.packed_file:
        return bytes(image.packed_file.data)
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    return path.read_bytes() if path.is_file() else b""


def _linear_pixels(image: bpy.types.Image) -> Array | None:
    """Returns RGBA with the top row first."""
    width, height = image.size
    if width * height == 0 or image.channels != 4:
        return None
    values = np.empty(width * height * 4, "f4")
    image.pixels.foreach_get(values)
    pixels = np.nan_to_num(values).reshape(height, width, 4)[::-1].clip(0, None)
    if not image.is_float and image.colorspace_settings.name == "sRGB":
        rgb = pixels[..., :3]
        pixels[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return pixels


def _png(pixels: Array) -> bytes:
    height, width, _ = pixels.shape
    rows = np.round(pixels.clip(0, 1) * 255).astype("u1").reshape(height, -1)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0),
        b"IDAT" + zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes(), 1),
        b"IEND",
    )
    return _PNG + b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)


def _radiance(rgb: Array) -> bytes:
    height, width, _ = rgb.shape
    peak = rgb.max(axis=2, keepdims=True)
    exponent = np.frexp(peak)[1].clip(-100, 100)
    packed = np.dstack([np.ldexp(rgb, 8 - exponent).round().clip(0, 255), exponent + 128]) * (peak > 1e-30)
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + bytes(packed.astype("u1").tobytes())
