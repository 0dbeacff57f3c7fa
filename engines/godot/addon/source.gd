@tool
extends RefCounted
## One static mesh of a scene: that of a MeshInstance3D, of a CSG tree, or of a GridMap's cell.

const Source := preload("source.gd")

var node: Node3D
var mesh: Mesh
var offset: Transform3D  # from the node
var place: String  # names the node and the cell

var _shapes: Dictionary[Mesh, int]  # shared by all that were gathered together


## Returns the nodes of a KilnBake's scene. It leaves out those that opt out, and scenes with a KilnBake of their own.
static func nodes_of(bake: Node3D) -> Array[Node3D]:
	var found: Array[Node3D] = []
	var waiting: Array[Node] = [bake.get_parent()]
	while waiting:
		var next: Node = waiting.pop_back()
		var children := next.get_children()
		var has_own := next != bake.get_parent() and children.any(
			func(child: Node) -> bool: return child.get_script() == bake.get_script()
		)
		if has_own or next is Viewport or not next.get_meta(&"kiln_bake", true):
			continue
		if next is Node3D:
			found.append(next)
		children.reverse()
		waiting.append_array(children)
	return found


static func gather(bake: Node3D) -> Array[Source]:
	var sources: Array[Source] = []
	var shapes: Dictionary[Mesh, int] = {}
	for from in nodes_of(bake):
		var meshes := _meshes_of(from)
		for i in range(0, meshes.size(), 2):
			var source := Source.new()
			source.node = from
			source.offset = meshes[i]
			source.mesh = meshes[i + 1]
			source.place = place_of(bake, from, str(source.offset.origin.snappedf(0.01)))
			source._shapes = shapes
			if source.mesh and source.mesh.get_surface_count() > 0:
				sources.append(source)
	return sources


static func place_of(bake: Node3D, of: Node3D, cell := "") -> String:
	var root := bake.get_parent()
	return "\n".join([root.scene_file_path.get_file(), root.get_path_to(of), cell]).md5_text().left(16)


## Returns transforms and meshes in turn.
static func _meshes_of(from: Node3D) -> Array:
	var geometry := from as GeometryInstance3D
	if geometry and geometry.gi_mode != GeometryInstance3D.GI_MODE_STATIC:
		return []
	var instance := from as MeshInstance3D
	if instance:
		return [] if instance.skin else [Transform3D(), instance.mesh]
	if from is GridMap or from is CSGShape3D and from.call(&"is_root_shape"):
		return from.call(&"get_meshes")
	return []


## Returns its ID in the bake, which changes with its shape.
func id() -> String:
	if not _shapes.has(mesh):
		_shapes[mesh] = hash(mesh.get_faces())
	return "%s-%x" % [place, _shapes[mesh]]


func is_drawn() -> bool:
	return node.get(&"cast_shadow") != GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY


func material(surface: int) -> Material:
	if surface >= mesh.get_surface_count():
		return null
	var instance := node as MeshInstance3D
	if instance:
		return instance.get_active_material(surface)
	var override: Material = node.get(&"material_override")
	return override if override else mesh.surface_get_material(surface)
