# Runs the level as a game does, and saves a picture as the file that is its argument.
extends SceneTree


func _initialize() -> void:
	var level: PackedScene = load("res://level.tscn")
	root.add_child(level.instantiate())
	for i in 4:
		await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png(OS.get_cmdline_user_args()[0])
	quit()
