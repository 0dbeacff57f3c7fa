package scene

import "github.com/go-gl/mathgl/mgl64"

// Scene is what one file holds, with its hierarchy flattened.
type Scene struct {
	Objects []Object
	Lights  []Light
	Cameras []Camera
	// Points are the nodes that have extras and nothing else, such as those that mark probes. They have no Mesh.
	Points []Object
	// Copies are the nodes that place a prefab, which their Extras name as kiln_prefab. They have no Mesh. All that
	// such a node holds has that key too.
	Copies []Object
	// Images are the encoded files that the materials' textures name.
	Images map[Hash][]byte
	// ImageNames say which of the file's images each is, for messages.
	ImageNames map[Hash]string
	// Warnings tell of what was skipped or stood in for.
	Warnings []Warning
	// Files are the other files that were read, or looked for and missed, as OS paths.
	Files []string
	// Parts are those of Files that are scenes themselves, and whose objects this one has.
	Parts []string
	// SkyImage is the file that Extras name as the sky's image, if the scene brings it along.
	SkyImage  []byte
	Generator string // the program that wrote the file, if it says
	// Extras are the glTF extras of the scene itself.
	Extras map[string]any
}

// Object is a mesh placed in the world. Instances point at the same Mesh.
type Object struct {
	Name      string
	File      string // the scene file, from the project's folder and with forward slashes
	Mesh      *Mesh
	Materials []*Material // one for each of the mesh's parts
	Transform mgl64.Mat4
	// Extras are the glTF extras of the node, laid over those of its mesh and its ancestors.
	Extras map[string]any
	// ID is unique among the file's objects; see docs/reference/extras.md. A reader does not know File, so an ID
	// that it derives starts with the # that File is to go before.
	ID string
	// UnderHidden says that a node above it has a name for which IsHiddenName holds.
	UnderHidden bool
}

// Camera is a point of view saved in a scene.
type Camera struct {
	Name        string     `json:"name"`
	Position    mgl64.Vec3 `json:"position"`
	Forward     Vec3       `json:"forward"`
	Up          Vec3       `json:"up"`
	FieldOfView float32    `json:"field_of_view"` // vertical, in radians
}
