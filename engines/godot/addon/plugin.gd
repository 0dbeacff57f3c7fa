@tool
extends EditorPlugin
## Exports a scene that has a KilnBake when it is saved, and follows its project's live folder.

const Exporter := preload("exporter.gd")
const Live := preload("live.gd")
const POLL_SECONDS := 0.25
const FOCUS_STEP := 1.0  # metres that the camera moves before Kiln is told

var _exporter := Exporter.new()
var _bake: KilnBake
var _live: Live
var _saved: Dictionary[String, bool] = {}  # the scenes that have yet to be exported
var _edited := false
var _focus := Vector3.INF
var _imported := ""  # the hash of the export's manifest


func _enter_tree() -> void:
	var timer := Timer.new()
	timer.wait_time = POLL_SECONDS
	timer.autostart = true
	timer.timeout.connect(_poll)
	add_child(timer)
	scene_saved.connect(_note_save)
	get_undo_redo().version_changed.connect(_note_edit)
	get_undo_redo().history_changed.connect(_note_edit)


func _exit_tree() -> void:
	scene_saved.disconnect(_note_save)
	get_undo_redo().version_changed.disconnect(_note_edit)
	get_undo_redo().history_changed.disconnect(_note_edit)
	_follow(null)


func _note_edit() -> void:
	_edited = true


func _note_save(path: String) -> void:
	_saved[path] = true
	_export_if_saved()


## A scene in another tab is out of the tree, so it waits until it is shown.
func _export_if_saved() -> void:
	var bake := KilnBake.under(EditorInterface.get_edited_scene_root())
	if not bake or not _saved.erase(bake.get_parent().scene_file_path) or not bake.export_on_save:
		return
	var failure := _exporter.write(bake)
	for warning in _exporter.warnings:
		push_warning("Kiln: " + warning)
	if failure:
		push_error("Kiln: " + failure)
	_edited = true


func _follow(bake: KilnBake) -> void:
	if is_instance_valid(_bake):
		_bake.clear()
	_bake = bake
	_live = Live.new(bake.project_folder()) if bake else null


func _poll() -> void:
	_export_if_saved()
	var bake := KilnBake.under(EditorInterface.get_edited_scene_root())
	if bake and not (bake.show_bake and bake.get_parent().scene_file_path):
		bake = null
	if not is_instance_valid(_bake) or bake != _bake or bake.project_folder() != _live.project:
		_follow(bake)
	if not bake:
		return
	var changed := _live.changes()
	for id in changed:
		bake.set_chunk(id, changed[id])
	if changed or _edited:
		bake.bind()
	_edited = false
	var camera := bake.to_local(EditorInterface.get_editor_viewport_3d().get_camera_3d().global_position)
	if camera.distance_to(_focus) > FOCUS_STEP and _live.move_focus(camera):
		_focus = camera
	_import(bake.light_folder().path_join("manifest.json"))


## The editor looks for new files only when its window regains the focus, and the game needs these.
func _import(manifest: String) -> void:
	var sum := FileAccess.get_md5(manifest)
	var files := EditorInterface.get_resource_filesystem()
	if sum != _imported and not files.is_scanning():
		_imported = sum
		files.scan()
