@tool
extends RefCounted
## A GLB that is being written. Godot's own exporter changes the units of lights and emission, and copies each instance.

const FLOAT := 5126
const UNSIGNED_INT := 5125
const JSON_START := 20

var json := {}

var _blob := PackedByteArray()


## Returns the JSON of a file, or nothing if it is not a GLB.
static func json_of(file: PackedByteArray) -> Dictionary:
	var parser := JSON.new()
	if file.size() < JSON_START or file.slice(0, 4) != "glTF".to_ascii_buffer():
		return {}
	var text := file.slice(JSON_START, JSON_START + file.decode_u32(12)).get_string_from_utf8()
	return parser.data if parser.parse(text) == OK and parser.data is Dictionary else {}


## Appends to one of the lists, and returns the item's index.
func add(key: String, item: Dictionary) -> int:
	var list: Array = json.get_or_add(key, [])
	list.append(item)
	return list.size() - 1


func add_view(data: PackedByteArray) -> int:
	var view := add("bufferViews", {"buffer": 0, "byteOffset": _blob.size(), "byteLength": data.size()})
	_blob.append_array(data)
	_blob.append_array(_padding(data.size(), 0))
	return view


## Returns a primitive without a material, from a surface's arrays.
func primitive(arrays: Array, colored: bool) -> Dictionary:
	var positions: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var count := positions.size()
	var attributes := {"POSITION": _add_accessor(positions.to_byte_array(), FLOAT, "VEC3", count)}
	var low := positions[0]
	var high := positions[0]
	for position in positions:
		low = low.min(position)
		high = high.max(position)
	var accessor: Dictionary = json.accessors[-1]
	accessor.merge({"min": [low.x, low.y, low.z], "max": [high.x, high.y, high.z]})
	if arrays[Mesh.ARRAY_NORMAL]:
		var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
		attributes.NORMAL = _add_accessor(normals.to_byte_array(), FLOAT, "VEC3", count)
	if arrays[Mesh.ARRAY_TEX_UV]:
		var uvs: PackedVector2Array = arrays[Mesh.ARRAY_TEX_UV]
		attributes.TEXCOORD_0 = _add_accessor(uvs.to_byte_array(), FLOAT, "VEC2", count)
	if arrays[Mesh.ARRAY_COLOR] and colored:
		var colors: PackedColorArray = arrays[Mesh.ARRAY_COLOR]
		attributes.COLOR_0 = _add_accessor(colors.to_byte_array(), FLOAT, "VEC4", count)
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX] if arrays[Mesh.ARRAY_INDEX] else range(count)
	indices.reverse()  # Godot's fronts are clockwise
	return {
		"attributes": attributes,
		"indices": _add_accessor(indices.to_byte_array(), UNSIGNED_INT, "SCALAR", indices.size()),
	}


func encode() -> PackedByteArray:
	if _blob:
		json.buffers = [{"byteLength": _blob.size()}]
	var text := JSON.stringify(json, "", true, true).to_utf8_buffer()
	text.append_array(_padding(text.size(), " ".unicode_at(0)))
	var body := _word(text.size()) + "JSON".to_ascii_buffer() + text
	if _blob:
		body += _word(_blob.size()) + "BIN".to_ascii_buffer() + PackedByteArray([0]) + _blob
	return "glTF".to_ascii_buffer() + _word(2) + _word(12 + body.size()) + body


func _add_accessor(data: PackedByteArray, component: int, type: String, count: int) -> int:
	return add("accessors", {"bufferView": add_view(data), "componentType": component, "type": type, "count": count})


static func _word(value: int) -> PackedByteArray:
	return PackedInt32Array([value]).to_byte_array()


static func _padding(size: int, byte: int) -> PackedByteArray:
	return PackedByteArray([byte, byte, byte]).slice(0, -size & 3)
