@tool
class_name KilnBake
extends Node3D
## Lights the static meshes, CSG and GridMaps of its scene with Kiln. Add one under the scene's root.
##
## A baked mesh has triangles and coordinates that its source lacks. So each node gets its baked mesh as an internal
## child, in the node's own materials, and stops drawing itself. None of that is saved.

const Source := preload("source.gd")

## The Kiln project. By default it is beside the scene, and named after it.
@export_dir var project := ""
## Whether saving the scene sends it to the project.
@export var export_on_save := true
## Whether the editor shows the baked light.
@export var show_bake := true

var _chunks: Dictionary[String, Node3D] = {}
var _pieces: Dictionary[String, Array] = {}  # the meshes of each chunk, wherever they are now
var _replaced: Dictionary[Node3D, bool] = {}
var _adapted: Dictionary[Array, BaseMaterial3D] = {}


## Returns the one that is a child of a scene's root, or null.
static func under(root: Node) -> KilnBake:
	for child: Node in root.get_children() if root else []:
		if child is KilnBake:
			return child
	return null


func _ready() -> void:
	if not Engine.is_editor_hint():
		_load_export.call_deferred()  # CSG has no mesh until then


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_EDITOR_PRE_SAVE:
			_restore()
		NOTIFICATION_EDITOR_POST_SAVE:
			bind()


func _get_configuration_warnings() -> PackedStringArray:
	return [] if not owner or get_parent() == owner else ["KilnBake must be a child of the scene's root."]


func project_folder() -> String:
	return project.simplify_path() if project else get_parent().scene_file_path.get_basename() + "_kiln"


## Returns the folder of the export that the game loads.
func light_folder() -> String:
	return project_folder() + "_light"


## Adds or replaces a chunk, or with null removes it. Call bind afterwards.
func set_chunk(id: String, chunk: Node3D) -> void:
	if _chunks.has(id):
		for piece: Variant in _pieces[id] + [_chunks[id]]:
			if is_instance_valid(piece):
				var node: Node = piece
				node.free()
	_chunks.erase(id)
	_pieces.erase(id)
	if chunk:
		add_child(chunk, false, INTERNAL_MODE_BACK)
		_chunks[id] = chunk
		_pieces[id] = chunk.find_children("*", "MeshInstance3D", true, false)


## Takes away all the light.
func clear() -> void:
	for id: String in _chunks.keys():
		set_chunk(id, null)
	_restore()


## Gives each node its baked meshes. In the editor, one whose shape has changed since the bake draws itself.
func bind() -> void:
	if not is_inside_tree():
		return
	_restore()
	var pieces := _pieces_by_place()
	var whole: Dictionary[Node3D, bool] = {}
	var sources := Source.gather(self)
	for source in sources:
		var found: Array = pieces.get(source.place, [])
		var baked := not found.is_empty() and (not Engine.is_editor_hint() or _id_of(found[0]) == source.id())
		whole[source.node] = baked and whole.get(source.node, true)
	for source in sources:
		if whole[source.node] and source.is_drawn():
			for piece: MeshInstance3D in pieces[source.place]:
				_dress(piece, source)
			_replaced[source.node] = true
	for node in _replaced:
		_set_drawn(node, false)


func _load_export() -> void:
	var path := light_folder().path_join("manifest.json")
	if not ResourceLoader.exists(path):
		var folder := ProjectSettings.globalize_path(project_folder())
		push_warning('Kiln: %s is missing. Run: kiln bake "%s"' % [path, folder])
		return
	var manifest: JSON = load(path)
	for entry: Dictionary in manifest.data.chunks:
		var id: String = entry.id
		var scene: PackedScene = load(light_folder().path_join("chunks/%s/chunk.tscn" % id))
		set_chunk(id, scene.instantiate() as Node3D)
	bind()
	# The probes hold these lights already, and would otherwise light what moves twice.
	for node in Source.nodes_of(self):
		var light := node as Light3D
		if light and light.light_bake_mode == Light3D.BAKE_STATIC:
			RenderingServer.instance_set_layer_mask(light.get_instance(), 0)


static func _id_of(piece: Variant) -> String:
	var node: Node = piece
	return node.get_meta(&"extras").kiln.id


## Hides every piece, and returns them by the first part of their IDs.
func _pieces_by_place() -> Dictionary[String, Array]:
	var found: Dictionary[String, Array] = {}
	for list: Array in _pieces.values():
		for item: Variant in list:
			if is_instance_valid(item):  # it goes with a node that is freed
				var piece: MeshInstance3D = item
				var place := _id_of(piece).get_slice("-", 0)
				piece.hide()
				if not found.has(place):
					found[place] = []
				found[place].append(piece)
	return found


func _dress(piece: MeshInstance3D, source: Source) -> void:
	if piece.get_parent() != source.node:
		piece.owner = null
		piece.get_parent().remove_child(piece)
		source.node.add_child(piece, false, INTERNAL_MODE_BACK)
	piece.transform = source.offset
	piece.show()
	if source.node is GeometryInstance3D:
		for key: StringName in [
			&"layers", &"cast_shadow", &"transparency", &"material_overlay", &"visibility_range_begin",
			&"visibility_range_end", &"visibility_range_begin_margin", &"visibility_range_end_margin",
			&"visibility_range_fade_mode",
		]:
			piece.set(key, source.node.get(key))
	for surface in piece.mesh.get_surface_count():
		var baked := piece.mesh.surface_get_material(surface) as BaseMaterial3D
		var own := source.material(baked.resource_name.get_slice(" ", 0).to_int())
		if own is BaseMaterial3D:
			own = _adapt(own as BaseMaterial3D, baked, piece)
		piece.set_surface_override_material(surface, own)


## Returns a node's own material, or a copy where each side has a face of its own or the vertex colours hold light.
func _adapt(own: BaseMaterial3D, baked: BaseMaterial3D, piece: MeshInstance3D) -> BaseMaterial3D:
	var about: Dictionary = piece.get_meta(&"extras").kiln
	var changes := {}
	if own.cull_mode == BaseMaterial3D.CULL_DISABLED and baked.cull_mode == BaseMaterial3D.CULL_BACK:
		changes.cull_mode = BaseMaterial3D.CULL_BACK
	if about.has("vertices"):
		changes.merge({vertex_color_use_as_albedo = true, vertex_color_is_srgb = true})
	if changes.is_empty():
		return own
	var key := [own, changes]
	if not _adapted.has(key):
		_adapted[key] = own.duplicate()
		for property: StringName in changes:
			_adapted[key].set(property, changes[property])
	return _adapted[key]


func _restore() -> void:
	for item: Variant in _replaced.keys():
		if is_instance_valid(item):
			var node: Node3D = item
			_set_drawn(node, true)
	_replaced.clear()
	_adapted.clear()
	for node in Source.nodes_of(self):
		if node is GridMap:  # it may be a duplicate of one that was replaced
			_set_drawn(node, true)


## A GridMap has no layers, but draws its baked meshes in place of its cells. Painting a cell discards those.
static func _set_drawn(node: Node3D, drawn: bool) -> void:
	var visual := node as VisualInstance3D
	if visual:
		RenderingServer.instance_set_layer_mask(visual.get_instance(), visual.layers if drawn else 0)
		return
	var meshes: Array = node.get(&"baked_meshes")
	if not drawn:
		node.set(&"baked_meshes", [ArrayMesh.new()])
	elif meshes.any(func(mesh: Mesh) -> bool: return mesh.get_surface_count() == 0):
		node.set(&"baked_meshes", [])
