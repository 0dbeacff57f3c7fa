"""Reads a number that an image drives, such as alpha or roughness, through the nodes that adjust it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .common import Array
from .nodes import Node, Reader, Socket, constant, feeding, node_feeding

RED, GREEN, BLUE, ALPHA, GREY = range(5)
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
RAMP = np.linspace(0, 1, 256)

_MATH: dict[str, Callable[..., Array]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "GREATER_THAN": np.greater,
    "LESS_THAN": np.less,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "ROUND": lambda a: np.floor(a + 0.5),
    "FLOOR": np.floor,
    "CEIL": np.ceil,
}


@dataclass(frozen=True, eq=False)
class Level:
    """A curve of one channel of a texture, given at each point of RAMP. Without a texture it is flat."""

    curve: Array
    texture: Node | None = None
    channel: int = GREY

    @staticmethod
    def flat(value: float) -> "Level":
        return Level(np.full_like(RAMP, value))

    def factored(self) -> tuple[float, "Level"]:
        """Returns its greatest value, and what that multiplies."""
        curve = self.curve.clip(0, 1)
        peak = float(curve.max())
        return peak, replace(self, curve=curve / peak) if peak else Level.flat(1)

    def threshold(self) -> tuple[float, "Level"] | None:
        """If it steps once between 0 and 1, returns a cutoff, and a level that reaches that where this one is 1."""
        steps = np.flatnonzero(np.diff(self.curve))
        if len(steps) != 1 or self.curve.min() != 0 or self.curve.max() != 1:
            return None
        at = (int(steps[0]) + 0.5) / (len(RAMP) - 1)
        return (at, replace(self, curve=RAMP)) if self.curve[-1] else (1 - at, replace(self, curve=1 - RAMP))


class _Unknown(Exception):
    """Its argument is the node that cannot be followed."""


def read_level(socket: Socket, reader: Reader) -> Level:
    try:
        return _follow(socket, reader)
    except _Unknown as error:
        reader.pass_over(error.args[0], f"the plain {socket.name} stands in")
        return Level.flat(socket.default_value)


def _follow(socket: Socket, reader: Reader, channel: int = GREY) -> Level:
    """The channel is the one that is taken from a colour."""
    output = feeding(socket)
    if output is None and socket.type == "RGBA":
        return Level.flat(_channel(socket.default_value, channel))
    value = constant(socket)
    if output is None or value is not None:
        return Level.flat(value or 0)
    node, inputs = output.node, output.node.inputs
    if node.type == "TEX_IMAGE" and node.image:
        reader.check_uvs(node)
        return Level(RAMP, node, ALPHA if output.name == "Alpha" else channel)
    if node.type == "SEPRGB" or (node.type == "SEPARATE_COLOR" and node.mode == "RGB"):
        return _follow(inputs[0], reader, list(node.outputs).index(output))
    if node.type == "RGBTOBW":
        return _follow(inputs[0], reader)
    if node.type == "INVERT":
        share, color = _follow(inputs[0], reader), _follow(inputs[1], reader, channel)
        return _combined(node, lambda f, c: c + f * (1 - 2 * c), share, color)
    if node.type == "VALTORGB":
        given, taken = _follow(inputs[0], reader), ALPHA if output.name == "Alpha" else channel
        return replace(given, curve=np.array([_channel(node.color_ramp.evaluate(x), taken) for x in given.curve]))
    if node.type == "MATH" and node.operation in _MATH:
        result = _combined(node, _MATH[node.operation], *(_follow(s, reader) for s in inputs if s.enabled))
        return replace(result, curve=result.curve.clip(0, 1)) if node.use_clamp else result
    raise _Unknown(node)


def _channel(color: Array, channel: int) -> float:
    return round(float(LUMINANCE @ color[:3] if channel == GREY else color[channel]), 6)


def _combined(node: Node, operation: Callable[..., Array], *levels: Level) -> Level:
    varying = [level for level in levels if level.texture] or [levels[0]]
    if len({(level.texture, level.channel) for level in varying}) > 1:
        raise _Unknown(node)
    return replace(varying[0], curve=operation(*(level.curve for level in levels)).astype("f8"))


def read_normal_map(socket: Socket, reader: Reader) -> tuple[float, list[Level]] | None:
    """Returns its strength, and its channels as glTF has them."""
    node = node_feeding(socket)
    if node is not None and node.type == "BUMP":
        reader.pass_over(node, "its bumps are left out")
        return read_normal_map(node.inputs["Normal"], reader)
    if node is None:
        return None
    try:
        if node.type != "NORMAL_MAP" or node.space != "TANGENT":
            raise _Unknown(node)
        x, y, z = (_follow(node.inputs["Color"], reader, channel) for channel in (RED, GREEN, BLUE))
    except _Unknown as error:
        reader.pass_over(error.args[0], "the mesh's own normals are used")
        return None
    if getattr(node, "convention", "") == "DIRECTX":
        y = replace(y, curve=1 - y.curve)
    return reader.number(node.inputs["Strength"]), [x, y, z]
