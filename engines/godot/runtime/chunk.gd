@tool
extends Node3D
## A chunk or a prefab, which lights its meshes while it is in the tree.

const Atlas := preload("atlas.gd")

@export_storage var pages: Array[Image] = []
@export_storage var shadowmasks: Array[Image] = []
@export_storage var directional := false

var _slots: Array[Atlas.Slot] = []


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_POST_ENTER_TREE:
			_light()
		NOTIFICATION_EXIT_TREE:
			_slots.clear()
		NOTIFICATION_TRANSFORM_CHANGED:
			_turn()


func _light() -> void:
	for i in pages.size():
		_slots.append(Atlas.claim(get_world_3d(), pages[i], shadowmasks[i] if shadowmasks else null, directional))
	set_notify_transform(directional)
	_turn()
	for mesh: MeshInstance3D in find_children("*", "MeshInstance3D", true, false):
		var extras: Dictionary = mesh.get_meta(&"extras", {})
		if extras.has("kiln"):
			var about: Dictionary = extras.kiln
			_light_mesh(mesh, about)


func _light_mesh(mesh: MeshInstance3D, about: Dictionary) -> void:
	if about.get("lod", 0) > 0:
		mesh.hide()
	if about.get("shadowless", false):
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	if about.get("probes", false):
		mesh.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
	if about.get("vertices", false):
		for surface in mesh.mesh.get_surface_count():
			var material := mesh.mesh.surface_get_material(surface) as BaseMaterial3D
			if material:  # only meshes with vertex light have it
				material.vertex_color_use_as_albedo = true
				material.vertex_color_is_srgb = true
	var page: int = about.get("page", -1)
	if page >= 0:
		var at: PackedFloat32Array = about.scale_offset
		_slots[page].light(mesh, Rect2(at[2], at[3], at[0], at[1]))


func _turn() -> void:
	if directional:
		for slot in _slots:
			slot.atlas.turn(global_basis)
