# Saves pictures of the exports in baked/ and mixed/, into the folder that is its argument.
extends SceneTree
@warning_ignore_start("unsafe_cast")

var filler: RefCounted


func _initialize() -> void:
	var preview := open("baked")
	await shoot("lit")
	await stream(preview.get_node("World") as Node3D, preview.get_node("Above") as Camera3D)
	await shoot("streamed")

	(preview.get_node("Bumps") as Camera3D).make_current()
	await shoot("wall")
	set_bumps(preview, 0)
	await shoot("flat")
	set_bumps(preview, 1)

	(preview.get_node("Ball") as Camera3D).make_current()
	var ball := MeshInstance3D.new()
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.7, 0.7, 0.7).linear_to_srgb()
	ball.mesh = SphereMesh.new()
	ball.material_override = material
	ball.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
	ball.position = Vector3(2, 1, 6)
	preview.add_child(ball)
	await frames(1)
	ball.position = Vector3(7.3, 0.9, 2.6)
	await shoot("ball")
	preview.free()
	filler = null

	preview = open("mixed")
	var sun: DirectionalLight3D = preview.find_children("*", "DirectionalLight3D")[0]
	sun.directional_shadow_max_distance = 1  # all that is seen has the shadowmask
	sun.light_specular = 0
	await frames(2)
	for mesh: MeshInstance3D in preview.find_children("*", "MeshInstance3D", true, false):
		(mesh.get_active_material(0) as BaseMaterial3D).diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	await shoot("shadowmask")
	sun.hide()
	await shoot("sunless")
	preview.free()
	quit()


func set_bumps(under: Node, scale: float) -> void:
	for mesh: MeshInstance3D in under.find_children("*", "MeshInstance3D", true, false):
		(mesh.get_active_material(0) as BaseMaterial3D).normal_scale = scale


func open(folder: String) -> Node:
	var preview := (load("res://%s/preview.tscn" % folder) as PackedScene).instantiate()
	root.add_child(preview)
	return preview


func frames(count: int) -> void:
	for i in count:
		await RenderingServer.frame_post_draw


func shoot(name: String) -> void:
	await frames(3)
	root.get_texture().get_image().save_png(OS.get_cmdline_user_args()[0].path_join(name + ".png"))


# Walks off until all is freed, and back, to an atlas whose first slice is so full that it must grow.
func stream(world: Node3D, camera: Camera3D) -> void:
	var focus := Node3D.new()
	camera.add_sibling(focus)
	world.set("focus", focus)
	world.set("radius", 3)
	for x: float in [14, 40, 2]:
		if x == 2:
			var page := Image.create_empty(1024, 4 * 1000, false, Image.FORMAT_RGBAH)
			filler = load("res://baked/atlas.gd").call("claim", root.world_3d, page, null, true)
			await frames(1)
		focus.position = Vector3(x, 1, 1)
		await frames(2)
		print("parts at %d: %d" % [x, world.find_children("Meshes", "", true, false).size()])
	world.set("radius", 100)
	while world.find_children("Meshes", "", true, false).size() < (world.get("parts") as Array).size():
		await frames(1)
