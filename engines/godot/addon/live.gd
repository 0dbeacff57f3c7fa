@tool
extends RefCounted
## Reads the chunks of a project's live folder as they change, or those of baked/ if nothing watches the project.

const Chunk := preload("chunk.gd")
## File times are in whole seconds, so a file this new may have changed again unseen.
const UNSETTLED_SECONDS := 3
const GENERATE_TANGENTS := 8
const NO_COMPRESSION := 64

var project: String

var _root: String
var _times: Dictionary[String, int] = {}  # of each chunk's bake.json
var _files: Dictionary[String, Dictionary] = {}  # the hashes of each chunk's files
var _meshes: Dictionary[String, Array] = {}  # the mesh of each node of each chunk


func _init(folder: String) -> void:
	project = folder
	_root = ProjectSettings.globalize_path(folder)


## Returns a new node for each chunk that has changed, and null for each that has gone.
func changes() -> Dictionary[String, Node3D]:
	var folder := _folder()
	var changed: Dictionary[String, Node3D] = {}
	var listed: Dictionary[String, bool] = {}
	for entry: Dictionary in _read_json(folder.path_join("manifest.json")).get("chunks", []):
		var id: String = entry.id
		var file: String = entry.file
		var chunk := _read_if_changed(id, folder.path_join(file))
		listed[id] = true
		if chunk:
			changed[id] = chunk
	for id: String in _files.keys():
		if not listed.has(id):
			changed[id] = null
			for known: Dictionary in [_times, _files, _meshes]:
				known.erase(id)
	return changed


## Asks for light near a point first. Returns whether Kiln has run in the project, and so could be asked.
func move_focus(to: Vector3) -> bool:
	var path := _root.path_join(".kiln/focus")
	var file := FileAccess.open(path + ".godot", FileAccess.WRITE)
	if not file:
		return false
	file.store_string("%f,%f,%f" % [to.x, to.y, to.z])
	file.close()
	return DirAccess.rename_absolute(path + ".godot", path) == OK


func _folder() -> String:
	var live := _read_text(_root.path_join(".kiln/live-folder")).strip_edges()
	return live if live and FileAccess.file_exists(live.path_join("manifest.json")) else _root.path_join("baked")


static func _read_text(path: String) -> String:
	var file := FileAccess.open(path, FileAccess.READ)
	return file.get_as_text() if file else ""


static func _read_json(path: String) -> Dictionary:
	var json := JSON.new()
	return json.data if json.parse(_read_text(path)) == OK and json.data is Dictionary else {}


## Returns null too if the chunk is being replaced. It is then read at the next call.
func _read_if_changed(id: String, record_path: String) -> Node3D:
	var stamp := record_path.get_base_dir().path_join("bake.json")
	var time := FileAccess.get_modified_time(stamp) if FileAccess.file_exists(stamp) else 0
	if time == _times.get(id):
		return null
	var files: Dictionary = _read_json(stamp).get("files", {})
	var chunk: Node3D = null
	if files != _files.get(id, {}):
		var record := _read_json(record_path)
		if not record or not files:
			return null
		var mesh: String = record.mesh
		var known: Dictionary = _files.get(id, {})
		var meshes: Array = _meshes.get(id, [])
		if files.get(mesh, "") != known.get(mesh):
			meshes = _read_meshes(record_path.get_base_dir().path_join(mesh))
		chunk = _read_chunk(record, record_path.get_base_dir(), meshes)
		if not chunk:
			return null
		_files[id] = files
		_meshes[id] = meshes
	if Time.get_unix_time_from_system() - time > UNSETTLED_SECONDS:
		_times[id] = time
	return chunk


static func _read_meshes(path: String) -> Array:
	var state := GLTFState.new()
	state.handle_binary_image_mode = GLTFState.HANDLE_BINARY_IMAGE_MODE_DISCARD_TEXTURES
	if GLTFDocument.new().append_from_file(path, state, GENERATE_TANGENTS | NO_COMPRESSION) != OK:
		return []
	var meshes := state.get_meshes()
	return state.get_nodes().map(
		func(node: GLTFNode) -> Mesh: return meshes[node.mesh].mesh.get_mesh() if node.mesh >= 0 else null
	)


static func _read_chunk(record: Dictionary, folder: String, meshes: Array) -> Node3D:
	var pages: Array[Image] = []
	for page: Dictionary in record.pages if record.pages else []:
		var name: String = page.color
		var file := FileAccess.open(folder.path_join(name), FileAccess.READ)
		var image := Image.new()
		if not file or image.load_exr_from_buffer(file.get_buffer(file.get_length())) != OK:
			return null
		image.convert(Image.FORMAT_RGBAH)
		pages.append(image)
	var renderers: Array = record.renderers if record.renderers else []
	renderers += record.get("unmapped", [])
	if renderers.any(func(renderer: Dictionary) -> bool: return renderer.node >= meshes.size()):
		return null
	var chunk := Chunk.new()
	chunk.pages = pages
	for renderer: Dictionary in renderers:
		var piece := MeshInstance3D.new()
		piece.mesh = meshes[renderer.node]
		piece.set_meta(&"extras", {"kiln": renderer})
		chunk.add_child(piece)
	return chunk
