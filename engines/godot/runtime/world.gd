@tool
extends Node3D
## Loads the chunks and the copies of prefabs that are near the viewer, and frees those that are left behind.

## A chunk or a copy has entered the tree.
signal part_loaded(part: Node3D)

## How much further than the radius a part must be before it is freed.
const SLACK := 1.1

## How near a part must be to load, in metres.
@export_range(0, 10000, 1, "or_greater", "suffix:m") var radius := 100.0
## What to load around. By default it is the current camera.
@export var focus: Node3D
## Each has its name, scene, bounds and transform.
@export_storage var parts: Array[Dictionary] = []

var _loaded: Dictionary[int, Node3D] = {}  # by index in parts; null if it failed
var _wanted: Array[int] = []  # the nearest last
# One part loads at a time. More can fill the thread pool while they wait for shaders that need it, and hang.
var _loading := -1
var _surveyed := Vector3.INF
var _surveyed_radius := 0.0


func _process(_delta: float) -> void:
	var viewer := focus if focus else _camera()
	if not viewer:
		return
	var at := to_local(viewer.global_position)
	var moved := at.distance_to(_surveyed)
	if moved > radius * (SLACK - 1) / 4 or radius != _surveyed_radius:
		_survey(at)
	if moved > radius / 2:  # it has started or jumped, and would otherwise see a hole
		for i in _wanted:
			_place(i, load(_path(i)) as PackedScene)
		_wanted.clear()
	if _loading >= 0:
		if ResourceLoader.load_threaded_get_status(_path(_loading)) != ResourceLoader.THREAD_LOAD_IN_PROGRESS:
			_place(_loading, ResourceLoader.load_threaded_get(_path(_loading)) as PackedScene)
			_loading = -1
	elif _wanted:
		_loading = _wanted.pop_back()
		ResourceLoader.load_threaded_request(_path(_loading))


func _exit_tree() -> void:
	if _loading >= 0:
		ResourceLoader.load_threaded_get(_path(_loading))
	_loading = -1
	_surveyed = Vector3.INF


func _camera() -> Node3D:
	var viewport := get_viewport()
	if Engine.is_editor_hint():  # an exported game has no such class to name
		viewport = Engine.get_singleton(&"EditorInterface").call(&"get_editor_viewport_3d")
	return viewport.get_camera_3d()


func _path(i: int) -> String:
	var script: Script = get_script()
	var scene: String = parts[i].scene
	return script.resource_path.get_base_dir().path_join(scene)


func _distance(i: int) -> float:
	var bounds: AABB = parts[i].bounds
	return _surveyed.distance_to(_surveyed.clamp(bounds.position, bounds.end))


func _survey(at: Vector3) -> void:
	_surveyed = at
	_surveyed_radius = radius
	for i: int in _loaded.keys():
		if _distance(i) > radius * SLACK:
			if is_instance_valid(_loaded[i]):
				_loaded[i].queue_free()
			_loaded.erase(i)
	_wanted.clear()
	for i in parts.size():
		if not _loaded.has(i) and _distance(i) <= radius:
			_wanted.append(i)
	_wanted.sort_custom(func(a: int, b: int) -> bool: return _distance(a) > _distance(b))


func _place(i: int, scene: PackedScene) -> void:
	if _loaded.has(i) or _distance(i) > radius * SLACK:
		return
	var part: Node3D = scene.instantiate() if scene else null
	_loaded[i] = part
	if part:
		part.name = parts[i].name
		part.transform = parts[i].transform
		add_child(part)
		part_loaded.emit(part)
