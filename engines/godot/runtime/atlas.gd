@tool
extends RefCounted
## Packs the lightmap pages of many chunks into one of Godot's lightmaps, since a view can hold only eight.

const Atlas := preload("atlas.gd")
const MIN_SIDE := 1024
## Spherical harmonics take four layers, which a page has one above another.
const HARMONICS := 4

static var _atlases: Dictionary[Array, WeakRef] = {}

var _side: int
var _depth: int
var _slices: Array[Dictionary] = []  # the rectangle of each page in it
var _shadowmasks: Dictionary[Image, Image] = {}  # by page
var _slots: Dictionary[Image, WeakRef] = {}
var _changed: Dictionary[int, bool] = {}
var _light := Texture2DArray.new()
var _shadows := Texture2DArray.new()
var _data := LightmapGIData.new()
var _instance: RID


## A page's place in an atlas, which it keeps while anything refers to this.
class Slot:
	var atlas: Atlas
	var page: Image
	var slice: int
	var area: Rect2

	func _notification(what: int) -> void:
		if what == NOTIFICATION_PREDELETE:
			atlas.release(page, slice)

	## Lights a mesh from a rectangle of the page.
	func light(mesh: VisualInstance3D, rectangle: Rect2) -> void:
		var part := Rect2(area.position + rectangle.position * area.size, rectangle.size * area.size)
		RenderingServer.instance_geometry_set_lightmap(mesh.get_instance(), atlas.get_instance(), part, slice)


## Returns the slot of a page, which all who claim it in one world share. The shadowmask may be null.
static func claim(world: World3D, page: Image, shadowmask: Image, directional: bool) -> Slot:
	var depth := HARMONICS if directional else 1
	@warning_ignore("integer_division")
	var size := Vector2i(page.get_width(), page.get_height() / depth)
	var side := maxi(nearest_po2(maxi(size.x, size.y)), MIN_SIDE)
	var key := [world.scenario, side, depth]
	var atlas: Atlas = _atlases[key].get_ref() if _atlases.has(key) else null
	if not atlas:
		atlas = Atlas.new()
		atlas._open(world, side, depth)
		_atlases[key] = weakref(atlas)
	return atlas._slots[page].get_ref() if atlas._slots.has(page) else atlas._add(page, shadowmask, size)


func get_instance() -> RID:
	return _instance


## Gives the axes that directional pages were baked on.
func turn(basis: Basis) -> void:
	RenderingServer.instance_set_transform(_instance, Transform3D(basis.orthonormalized()))


func release(page: Image, slice: int) -> void:
	_slices[slice].erase(page)
	_shadowmasks.erase(page)
	_slots.erase(page)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _instance.is_valid():
		RenderingServer.free_rid(_instance)


func _open(world: World3D, side: int, depth: int) -> void:
	_side = side
	_depth = depth
	var node := LightmapGI.new()  # only a node can set the mode
	node.shadowmask_mode = LightmapGIData.SHADOWMASK_MODE_REPLACE
	node.light_data = _data
	node.free()
	# It has no probes, so its bounds lie where nothing would ask it for any.
	RenderingServer.lightmap_set_probe_bounds(_data.get_rid(), AABB(Vector3.DOWN * 1e6, Vector3.ONE))
	_instance = RenderingServer.instance_create2(_data.get_rid(), world.scenario)
	RenderingServer.instance_set_ignore_culling(_instance, true)
	# Kiln closes seams for bilinear filtering, and Godot's default would open them.
	RenderingServer.lightmaps_set_bicubic_filter(false)


func _add(page: Image, shadowmask: Image, size: Vector2i) -> Slot:
	var slot := Slot.new()
	var place := Rect2i()
	slot.slice = -1
	while not place.has_area():
		slot.slice += 1
		if slot.slice == _slices.size():
			_slices.append({})
		place = _find_room(_slices[slot.slice].values(), size)
	slot.atlas = self
	slot.page = page
	slot.area = Rect2(Vector2(place.position) / _side, Vector2(size) / _side)
	_slices[slot.slice][page] = place
	_shadowmasks[page] = shadowmask
	_slots[page] = weakref(slot)
	if _changed.is_empty():
		_upload.call_deferred()
	_changed[slot.slice] = true
	return slot


## Returns the highest free rectangle that starts at a corner of another, or an empty one.
func _find_room(taken: Array, size: Vector2i) -> Rect2i:
	var corners: Array[Vector2i] = [Vector2i.ZERO]
	for other: Rect2i in taken:
		corners.append_array([Vector2i(other.end.x, other.position.y), Vector2i(other.position.x, other.end.y)])
	corners.sort_custom(func(a: Vector2i, b: Vector2i) -> bool: return a.y < b.y)
	for corner in corners:
		var place := Rect2i(corner, size)
		if Rect2i(0, 0, _side, _side).encloses(place) and not taken.any(place.intersects):
			return place
	return Rect2i()


func _upload() -> void:
	if _shadows.get_layers() == _slices.size():
		for slice in _changed:
			_shadows.update_layer(_paint_shadows(slice), slice)
			for layer in _depth:
				_light.update_layer(_paint_light(slice, layer), slice * _depth + layer)
	else:
		var light: Array[Image] = []
		var shadows: Array[Image] = []
		for slice in _slices.size():
			shadows.append(_paint_shadows(slice))
			for layer in _depth:
				light.append(_paint_light(slice, layer))
		_light.create_from_images(light)
		_shadows.create_from_images(shadows)
		_data.lightmap_textures = [_light]
		_data.shadowmask_textures = [_shadows]
		_data.set_uses_spherical_harmonics(_depth == HARMONICS)
	_changed.clear()


func _paint_light(slice: int, layer: int) -> Image:
	var image := Image.create_empty(_side, _side, false, Image.FORMAT_RGBAH)
	for page: Image in _slices[slice]:
		var place: Rect2i = _slices[slice][page]
		image.blit_rect(page, Rect2i(Vector2i(0, layer * place.size.y), place.size), place.position)
	return image


func _paint_shadows(slice: int) -> Image:
	var image := Image.create_empty(_side, _side, false, Image.FORMAT_R8)
	image.fill(Color.WHITE)
	for page: Image in _slices[slice]:
		var place: Rect2i = _slices[slice][page]
		if _shadowmasks[page]:
			image.blit_rect(_shadowmasks[page], Rect2i(Vector2i.ZERO, place.size), place.position)
	return image
