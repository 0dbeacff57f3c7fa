@tool
extends RefCounted
## Writes a KilnBake's scene into its Kiln project, as one GLB.

const GLB := preload("glb.gd")
const Lights := preload("lights.gd")
const Materials := preload("materials.gd")
const Source := preload("source.gd")
const GENERATOR := "Kiln for Godot"
const SHADOWMASK_CHANNELS := 4
const SETTINGS := """# The game loads this export.
[[export]]
target = "godot"
to = %s
"""

## What the last export could not carry.
var warnings: Dictionary[String, bool] = {}

var _materials := Materials.new()
var _bake: KilnBake
var _glb: GLB


## Returns why it failed, or nothing. Files that would not change are left alone.
func write(bake: KilnBake) -> String:
	var folder := ProjectSettings.globalize_path(bake.project_folder())
	var scene := bake.get_parent().scene_file_path
	var name := scene.get_file().get_basename()
	warnings.clear()
	var refusal := _check(folder, folder.path_join(name + ".glb"), scene)
	if refusal:
		return refusal
	var files: Dictionary[String, PackedByteArray] = {".gdignore": PackedByteArray()}  # or Godot would import the bake
	if not FileAccess.file_exists(folder.path_join("kiln.toml")):
		files["kiln.toml"] = (SETTINGS % JSON.stringify("../" + bake.light_folder().get_file())).to_utf8_buffer()
	var environment := _environment_of(bake)
	var sky := Lights.sky(environment, warnings) if environment else {}
	if sky.has("image"):
		var image: Image = sky.image
		sky.image = name + "-sky.exr"
		files[sky.image] = image.save_exr_to_buffer()
	files[name + ".glb"] = _encode(bake, scene, sky)
	DirAccess.make_dir_recursive_absolute(folder)
	for file in files:
		var error := _replace(folder.path_join(file), files[file])
		if error != OK:
			return "cannot write %s: %s" % [folder.path_join(file), error_string(error)]
	return ""


static func _check(folder: String, path: String, scene: String) -> String:
	if ProjectSettings.globalize_path(scene).begins_with(folder.path_join("")):
		return "%s holds the scene, and would be hidden from Godot. Choose another project." % folder
	if FileAccess.file_exists(path):
		var asset: Dictionary = GLB.json_of(FileAccess.get_file_as_bytes(path)).get("asset", {})
		if asset.get("generator") != GENERATOR or asset.get("extras") != {"scene": scene}:
			return "%s was not written from this scene. Delete it, or choose another project." % path
	elif DirAccess.dir_exists_absolute(folder) and not FileAccess.file_exists(folder.path_join("kiln.toml")):
		if DirAccess.get_files_at(folder) or DirAccess.get_directories_at(folder):
			return "%s holds other files. Choose an empty folder, or a Kiln project." % folder
	return ""


static func _replace(path: String, data: PackedByteArray) -> Error:
	if FileAccess.file_exists(path) and FileAccess.get_file_as_bytes(path) == data:
		return OK
	var hidden := path.get_base_dir().path_join(".godot-export")
	var file := FileAccess.open(hidden, FileAccess.WRITE)
	if not file:
		return FileAccess.get_open_error()
	var stored := file.store_buffer(data)
	file.close()
	return DirAccess.rename_absolute(hidden, path) if stored else ERR_FILE_CANT_WRITE


static func _environment_of(bake: KilnBake) -> Environment:
	for node: WorldEnvironment in bake.get_parent().find_children("*", "WorldEnvironment"):
		return node.environment if node.get_meta(&"kiln_bake", true) else null
	return null


func _encode(bake: KilnBake, scene: String, sky: Dictionary) -> PackedByteArray:
	_bake = bake
	_glb = GLB.new()
	_materials.start(_glb, warnings)
	var meshes: Dictionary[Array, int] = {}
	for source in Source.gather(bake):
		if source.node.is_visible_in_tree():
			_add_source(source, meshes)
	var lights: Array[Dictionary] = []
	var dynamic: Array[Light3D] = []
	for node in Source.nodes_of(bake):
		if node.is_visible_in_tree():
			_add_other(node, lights, dynamic)
	if ProjectSettings.get_setting("rendering/lights_and_shadows/use_physical_light_units"):
		warnings["Physical light units are not read. Lights are baked by their energy alone."] = true
	# Godot has a shadowmask only for a sun, and Kiln would give every dynamic light a channel.
	var has_sun := dynamic.any(func(light: Light3D) -> bool: return light is DirectionalLight3D)
	var extras := {"light_units": "gltf", "mixed_mode": "indirect"}
	if has_sun and dynamic.size() <= SHADOWMASK_CHANNELS:
		extras.mixed_mode = "shadowmask"
	if sky:
		extras.sky = sky
	var nodes: Array = _glb.json.get("nodes", [])
	_glb.json.merge({
		"asset": {"version": "2.0", "generator": GENERATOR, "extras": {"scene": scene}},
		"scenes": [{"nodes": range(nodes.size()), "extras": {"kiln": extras}}],
		"extensionsUsed": ["KHR_lights_punctual", "KHR_materials_emissive_strength", "KHR_texture_transform"],
		"extensions": {"KHR_lights_punctual": {"lights": lights}} if lights else {},
	})
	return _glb.encode()


func _path_of(node: Node) -> String:
	return str(_bake.get_parent().get_path_to(node))


func _add_node(node: Node3D, offset: Transform3D, contents: Dictionary, extras: Dictionary) -> void:
	var t := _bake.global_transform.affine_inverse() * node.global_transform * offset
	var matrix: Array[float] = []
	for column: Vector3 in [t.basis.x, t.basis.y, t.basis.z, t.origin]:
		matrix.append_array([column.x, column.y, column.z, 0.0])
	matrix[-1] = 1
	for key in node.get_meta_list():
		if key.begins_with("kiln_") and key not in [&"kiln_bake", &"kiln_id"]:
			extras[key.trim_prefix("kiln_")] = node.get_meta(key)
	_glb.add("nodes", contents.merged({"name": node.name, "matrix": matrix, "extras": {"kiln": extras}}))


func _add_source(source: Source, meshes: Dictionary[Array, int]) -> void:
	var key := range(source.mesh.get_surface_count()).map(source.material) + [source.mesh]
	if not meshes.has(key):
		meshes[key] = _add_mesh(source)
	if meshes[key] < 0:
		return
	var extras := {"id": source.id()}
	var geometry := source.node as GeometryInstance3D
	if geometry and geometry.gi_lightmap_texel_scale != 1:
		extras.lightmap_scale = geometry.gi_lightmap_texel_scale
	if geometry and geometry.cast_shadow == GeometryInstance3D.SHADOW_CASTING_SETTING_OFF:
		extras.cast_shadows = false
	if geometry and geometry.visibility_range_begin > 0:  # it stands in for another, far away
		extras.merge({"cast_shadows": false, "bounce": false})
	if not source.is_drawn():
		extras.receive = "nothing"
	_add_node(source.node, source.offset, {"mesh": meshes[key]}, extras)


## Returns −1 for a mesh with no triangles.
func _add_mesh(source: Source) -> int:
	var primitives: Array[Dictionary] = []
	var array_mesh := source.mesh as ArrayMesh
	for surface in source.mesh.get_surface_count():
		if array_mesh and array_mesh.surface_get_primitive_type(surface) != Mesh.PRIMITIVE_TRIANGLES:
			warnings["%s has points, lines or strips, which are left out." % _path_of(source.node)] = true
			continue
		var material := source.material(surface)
		var base := material as BaseMaterial3D
		var colored := base and base.vertex_color_use_as_albedo
		var primitive := _glb.primitive(source.mesh.surface_get_arrays(surface), colored)
		primitive.material = _materials.add(material, surface, _path_of(source.node))
		primitives.append(primitive)
	return _glb.add("meshes", {"primitives": primitives}) if primitives else -1


func _add_other(node: Node3D, lights: Array[Dictionary], dynamic: Array[Light3D]) -> void:
	var extras := {"id": Source.place_of(_bake, node)}
	var light := node as Light3D
	var camera := node as Camera3D
	if light and light.light_negative:
		warnings["%s is negative, and is not baked." % _path_of(node)] = true
	elif light and light.light_bake_mode != Light3D.BAKE_DISABLED:
		if light.get(&"sky_mode") == DirectionalLight3D.SKY_MODE_SKY_ONLY:
			return
		lights.append(Lights.convert(light, extras, _path_of(node), warnings))
		_add_node(node, Transform3D(), {"extensions": {"KHR_lights_punctual": {"light": lights.size() - 1}}}, extras)
		if light.light_bake_mode == Light3D.BAKE_DYNAMIC:
			dynamic.append(light)
	elif camera and camera.projection == Camera3D.PROJECTION_PERSPECTIVE:
		var lens := {"type": "perspective", "perspective": {"yfov": deg_to_rad(camera.fov), "znear": camera.near}}
		_add_node(node, Transform3D(), {"camera": _glb.add("cameras", lens)}, {})
	elif node is LightmapProbe:
		_add_node(node, Transform3D(), {}, extras.merged({"probe": true}))
	elif node is MultiMeshInstance3D and node.get(&"gi_mode") == GeometryInstance3D.GI_MODE_STATIC:
		warnings["%s is a MultiMesh, which is not baked." % _path_of(node)] = true
