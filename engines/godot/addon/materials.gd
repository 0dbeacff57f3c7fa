@tool
extends RefCounted
## Converts what a bake reads of materials: their colour, emission and transparency.

const GLB := preload("glb.gd")
const MAX_TEXTURE_SIDE := 512
const DEFAULT_ALBEDO := 0.6  # of a surface with no material

var _pngs: Dictionary[int, PackedByteArray] = {}  # by the hash of the pixels; kept from one export to the next
var _glb: GLB
var _warnings: Dictionary[String, bool]
var _materials: Dictionary[Array, int] = {}
var _textures: Dictionary[Array, int] = {}


static func linear(color: Color) -> Array[float]:
	var c := color.srgb_to_linear()
	return [c.r, c.g, c.b]


## Returns a copy of a texture's pixels that can be read, or null if it has none.
static func pixels(texture: Texture2D, max_side: int) -> Image:
	var image := texture.get_image()
	if not image or image.is_empty():
		return null
	image = image.duplicate()
	image.decompress()
	image.clear_mipmaps()
	while maxi(image.get_width(), image.get_height()) > max_side:
		image.shrink_x2()
	return image


func start(glb: GLB, warnings: Dictionary[String, bool]) -> void:
	_glb = glb
	_warnings = warnings
	_materials.clear()
	_textures.clear()


## Returns a material's index. Its name starts with its surface's number, by which the baked mesh finds it again.
func add(material: Material, surface: int, user: String) -> int:
	if _materials.has([material, surface]):
		return _materials[[material, surface]]
	var pbr := {"baseColorFactor": [DEFAULT_ALBEDO, DEFAULT_ALBEDO, DEFAULT_ALBEDO, 1], "metallicFactor": 0}
	var out := {"name": "%d %s" % [surface, material.resource_name if material else ""], "pbrMetallicRoughness": pbr}
	if material is BaseMaterial3D:
		_convert(material as BaseMaterial3D, out, user)
	elif material:
		_warnings["%s has a shader, which is baked as plain grey." % user] = true
	_materials[[material, surface]] = _glb.add("materials", out)
	return _materials[[material, surface]]


func _convert(material: BaseMaterial3D, out: Dictionary, user: String) -> void:
	var pbr: Dictionary = out.pbrMetallicRoughness
	var factor: Array = linear(material.albedo_color.clamp()).duplicate()
	pbr.baseColorFactor = factor + [material.albedo_color.a]
	_add_texture(pbr, "baseColorTexture", material.albedo_texture, material, user)
	out.doubleSided = material.cull_mode == BaseMaterial3D.CULL_DISABLED
	if material.cull_mode == BaseMaterial3D.CULL_FRONT:
		_warnings["%s culls its fronts, and is lit as if it culled its backs. Flip its faces instead." % user] = true
	if material.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR:
		out.merge({"alphaMode": "MASK", "alphaCutoff": material.alpha_scissor_threshold})
	elif material.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED:
		out.alphaMode = "BLEND"
	if not material.emission_enabled:
		return
	out.emissiveFactor = linear(material.emission.clamp())
	out.extensions = {"KHR_materials_emissive_strength": {"emissiveStrength": material.emission_energy_multiplier}}
	_add_texture(out, "emissiveTexture", material.emission_texture, material, user)
	if material.emission_texture and material.emission_operator == BaseMaterial3D.EMISSION_OP_ADD:
		out.emissiveFactor = [1, 1, 1]
		if material.emission != Color.BLACK:
			_warnings["%s adds a colour to its emission texture. Only the texture is baked." % user] = true


func _add_texture(into: Dictionary, key: String, texture: Texture2D, material: BaseMaterial3D, user: String) -> void:
	const REPEAT := 10497
	const CLAMP := 33071
	if not texture:
		return
	var known := [texture, REPEAT if material.texture_repeat else CLAMP]
	if not _textures.has(known):
		var image := pixels(texture, MAX_TEXTURE_SIDE)
		if not image:
			_warnings["%s has a texture that cannot be read, and is baked without it." % user] = true
			return
		var sum := hash([image.get_size(), image.get_data()])
		if not _pngs.has(sum):
			_pngs[sum] = image.save_png_to_buffer()
		_textures[known] = _glb.add("textures", {
			"source": _glb.add("images", {"bufferView": _glb.add_view(_pngs[sum]), "mimeType": "image/png"}),
			"sampler": _glb.add("samplers", {"wrapS": known[1], "wrapT": known[1]}),
		})
	if material.uv1_triplanar:
		_warnings["%s is triplanar, and its textures are baked by its UVs instead." % user] = true
	into[key] = {"index": _textures[known], "extensions": {"KHR_texture_transform": {
		"scale": [material.uv1_scale.x, material.uv1_scale.y], "offset": [material.uv1_offset.x, material.uv1_offset.y],
	}}}
