// Package baked reads and writes Kiln's output folder, which docs/reference/output.md describes.
package baked

import (
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// version is the format that this package writes, and the newest that it reads.
const version = 1

// The names of files. An export has the same layout as a bake.
const (
	ManifestName = "manifest.json"
	RecordName   = "chunk.json"
	BorderName   = "border.bin"
	SpotsName    = "spots.bin"
	stampName    = "bake.json"
	meshName     = "mesh.glb"
	probesName   = "probes.json"
	uvsName      = "uvs.bin"
	imagesDir    = "images"
)

// These patterns match the names in a chunk's folder that an export keeps.
const (
	DataNames = `(chunk|probes)\.json|mesh\.glb|(uvs|vertex-light|volume-(light|occlusion|validity|group-\d+))\.bin`
	// MapNames are those of a page's light and maps, before the page's number.
	MapNames = `color|direction|sh_(red|green|blue)|ao|sky|shadowmask|shadow_distance|group-[a-z0-9_-]+`
)

// A stamp vouches only for the names that these match, from a chunk's folder.
var (
	chunkFile = regexp.MustCompile(`^(` + anyPrefix + `)?(` + DataNames + `|bake\.json|(border|spots)\.bin|` +
		`(` + MapNames + `)-\d+\.exr|coverage-\d+\.png|reflection-\d+\.ktx2)$`)
	SharedImage = regexp.MustCompile(`^\.\./\.\./images/[0-9a-f]{32}\.(png|jpg)$`)
)

func isChunkFile(name string) bool {
	return chunkFile.MatchString(name) || SharedImage.MatchString(name)
}

// imageName returns the name of a shared image from any chunk's folder.
func imageName(file string) string { return path.Join("../..", imagesDir, file) }

// PathOf returns the name, from the output folder, of a file that is named from a chunk's folder.
func PathOf(id, name string) string { return path.Join("chunks", id, name) }

// IsPlainName reports whether an ID or a name is that of one file or folder, and leads nowhere else.
func IsPlainName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.ContainsAny(name, `/\`)
}

// IndentedJSON returns JSON that diffs well, for a value that always marshals.
func IndentedJSON(value any) []byte {
	text, _ := json.MarshalIndent(value, "", " ")
	return append(text, '\n')
}

// record is a chunk's file: what an engine needs.
type record struct {
	Mesh      string     `json:"mesh"`
	Pages     []pageFile `json:"pages"`
	Renderers []binding  `json:"renderers"`
	Unmapped  []unmapped `json:"unmapped,omitempty"`
	UVs       string     `json:"uvs,omitempty"`

	VertexLight string `json:"vertex_light,omitempty"`
	// Emission scales that of some nodes' materials, since all scenarios have one mesh.
	Emission []nodeEmission `json:"emission,omitempty"`

	Probes      string           `json:"probes,omitempty"`
	Placed      []placedProbe    `json:"placed_probes,omitempty"`
	Volume      *volumeHeader    `json:"volume,omitempty"`
	Reflections []reflectionFile `json:"reflections,omitempty"`
}

type pageFile struct {
	Color    string `json:"color"`
	Coverage string `json:"coverage"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`

	Direction      string            `json:"direction,omitempty"`
	RedSH          string            `json:"sh_red,omitempty"`
	GreenSH        string            `json:"sh_green,omitempty"`
	BlueSH         string            `json:"sh_blue,omitempty"`
	AO             string            `json:"ao,omitempty"`
	Sky            string            `json:"sky,omitempty"`
	Shadowmask     string            `json:"shadowmask,omitempty"`
	ShadowDistance string            `json:"shadow_distance,omitempty"`
	Groups         map[string]string `json:"groups,omitempty"`
}

type reflectionFile struct {
	ID       string     `json:"id,omitempty"`
	Name     string     `json:"name"`
	Source   string     `json:"source,omitempty"`
	Cubemap  string     `json:"cubemap"`
	Position mgl64.Vec3 `json:"position"`
	Box      scene.Box  `json:"box"`
}

type node struct {
	Node       int    `json:"node"`
	ID         string `json:"id,omitempty"`
	Source     string `json:"source"`
	LOD        int    `json:"lod,omitempty"`
	Shadowless bool   `json:"shadowless,omitempty"`
}

type binding struct {
	node
	Page        int        `json:"page"`
	ScaleOffset [4]float32 `json:"scale_offset"`
	Origin      *origin    `json:"origin,omitempty"`
}

// unmapped is a node of the mesh that has no lightmap.
type unmapped struct {
	node
	Probes      bool        `json:"probes"`
	VertexLight *vertexRows `json:"vertex_light,omitempty"`
}

// Stamp is what Kiln knows of a chunk beyond what an engine needs: what it was made from, and how
// good it is. It is written after the files that it describes.
type Stamp struct {
	Job scene.Hash `json:"job"` // all that went into tracing it
	Key scene.Hash `json:"key"` // the job, its neighbours' jobs, and the names and materials exported
	// Neighbours names the borders that the border seams were measured against.
	Neighbours scene.Hash `json:"neighbours"`
	// Settings are the main ones that it was baked with, so that a report describes the bake and not kiln.toml.
	Settings Settings `json:"settings,omitzero"`
	// Files are the chunk's files and the images that it uses, by content.
	Files    map[string]scene.Hash `json:"files"`
	Measures quality.Measures      `json:"measures"`
	// Scenarios are those after the first, whose files are among Files.
	Scenarios []ScenarioMeasures `json:"scenarios,omitempty"`
}

// Settings say how much effort went into a chunk.
type Settings struct {
	TexelsPerMeter float64 `json:"texels_per_meter"`
	Samples        int     `json:"samples"`
	Bounces        int     `json:"bounces"` // −1 if there was no limit
	Denoise        string  `json:"denoise"`
}
