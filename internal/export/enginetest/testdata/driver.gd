# Works the add-on in the editor as a user would. It prints what it finds, and fails with push_error.
@tool
extends EditorPlugin
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access", "unsafe_call_argument")

var level: Node


func _enter_tree() -> void:
	drive.call_deferred()


func until(done: Callable) -> void:
	while not done.call():
		await get_tree().process_frame


func expect(holds: bool, what: String) -> void:
	if not holds:
		push_error("it is not so that " + what)


func pieces(path: String) -> Array:
	return level.get_node(path).get_children(true).filter(
		func(child: Node) -> bool: return child is MeshInstance3D and child.visible
	)


# Returns the red light that the floor's own baked mesh has at a point of the world.
func light_at(point: Vector3) -> float:
	for piece: MeshInstance3D in pieces("Floor"):
		var arrays := piece.mesh.surface_get_arrays(0)
		for first: int in range(0, arrays[Mesh.ARRAY_INDEX].size(), 3):
			var corners := Array(arrays[Mesh.ARRAY_INDEX].slice(first, first + 3))
			var p := corners.map(func(i: int) -> Vector3: return piece.to_global(arrays[Mesh.ARRAY_VERTEX][i]))
			var weights := Geometry3D.get_triangle_barycentric_coords(point, p[0], p[1], p[2])
			if weights[weights.min_axis_index()] >= 0:
				var uv := Vector2.ZERO
				for k in 3:
					uv += weights[k] * arrays[Mesh.ARRAY_TEX_UV2][corners[k]]
				var about: Dictionary = piece.get_meta("extras").kiln
				var at: Array = about.scale_offset
				var page: Image = level.get_node("KilnBake")._chunks.values()[0].pages[about.page]
				return page.get_pixelv((uv * Vector2(at[0], at[1]) + Vector2(at[2], at[3])) * Vector2(page.get_size())).r
	return 0


func refusals(bake: Node) -> void:
	var exporter: RefCounted = load("res://addons/kiln/exporter.gd").new()
	DirAccess.make_dir_absolute("res://.theirs")
	FileAccess.open("res://.theirs/level.glb", FileAccess.WRITE).store_string("mine")
	var reasons := {"res://.theirs": "not written from", "res://addons": "other files", "res://": "holds the scene"}
	for folder: String in reasons:
		bake.project = folder
		expect(reasons[folder] in exporter.write(bake), folder + " is refused")
		expect(not FileAccess.file_exists(folder.path_join(".gdignore")), folder + " is left alone")
	expect(FileAccess.get_file_as_string("res://.theirs/level.glb") == "mine", "another's file is kept")


func drive() -> void:
	var files := EditorInterface.get_resource_filesystem()
	await files.sources_changed
	await get_tree().process_frame
	EditorInterface.open_scene_from_path("res://level.tscn")
	level = EditorInterface.get_edited_scene_root()
	await until(func() -> bool: return not level.get_node("Arch").get_meshes().is_empty())
	EditorInterface.save_scene_as("res://level.tscn", false)
	print("exported")
	var west := Vector3(5, 0, 9)
	var east := Vector3(11, 0, 9)
	await until(func() -> bool: return light_at(west) > 0)
	print("before: %f %f" % [light_at(west), light_at(east)])
	expect([pieces("Arch").size(), pieces("Blocks").size(), pieces("Sign").size()] == [1, 2, 1], "each node is lit")
	expect(pieces("Floor")[0].get_active_material(0) == level.get_node("Floor").mesh.material, "it keeps its material")

	level.get_node("Lamp").position.x = east.x
	EditorInterface.save_scene_as("res://level.tscn", false)
	await until(func() -> bool: return light_at(east) > light_at(west))
	print("after: %f %f" % [light_at(west), light_at(east)])
	var saved := FileAccess.get_file_as_string("res://level.tscn")
	expect(saved.count("[node ") == 10 and "baked_meshes" not in saved, "the saved scene has nothing of the bake")

	var edit := get_undo_redo()
	edit.create_action("Widen the door")
	edit.add_do_property(level.get_node("Arch/Door"), "size", Vector3(2, 1, 1))
	edit.add_undo_property(level.get_node("Arch/Door"), "size", Vector3.ONE)
	edit.commit_action()
	await until(func() -> bool: return pieces("Arch").is_empty())
	edit.get_history_undo_redo(edit.get_object_history_id(level)).undo()
	edit.version_changed.emit()  # as the editor's own undo does, which scripts cannot call
	await until(func() -> bool: return pieces("Arch").size() == 1)
	await until(func() -> bool: return FileAccess.file_exists("res://level_kiln/.kiln/focus"))
	refusals(level.get_node("KilnBake"))
	# The editor warns if it has to abort a scan.
	await until(func() -> bool: return not EditorInterface.get_resource_filesystem().is_scanning())
	print("finished")
	get_tree().quit()
