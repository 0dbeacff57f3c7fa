package baked

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// manifest is the list of chunks and prefabs. As everywhere, a path is relative to the file that holds it.
type manifest struct {
	Version int `json:"version"`
	World
	Chunks     []Entry          `json:"chunks"`
	Prefabs    []Prefab         `json:"prefabs,omitempty"`
	Placements []Placement      `json:"placements,omitempty"`
	Scenarios  []listedScenario `json:"scenarios,omitempty"`
}

// World is what a viewer needs to know of the world as a whole.
type World struct {
	ChunkSize float64        `json:"chunk_size"`          // metres
	Sky       scene.RGB      `json:"sky"`                 // its mean radiance
	SkyImage  []byte         `json:"sky_image,omitempty"` // a small equirectangular EXR file, unless the sky is even
	Cameras   []scene.Camera `json:"cameras,omitempty"`
	// Groups are the light groups, in the order that probes have them.
	Groups []string `json:"groups,omitempty"`
	// Lights are those that an engine must still draw: the real-time and mixed ones.
	Lights Lights `json:"lights,omitempty"`
}

// Entry is one chunk in the manifest.
type Entry struct {
	ID     string    `json:"id"`
	File   string    `json:"file"`
	Bounds scene.Box `json:"bounds"` // of its own objects
}

// PrefabPrefix starts the ID of every prefab, and of no chunk.
const PrefabPrefix = "prefab."

// IsPrefab reports whether an ID is a prefab's.
func IsPrefab(id string) bool { return strings.HasPrefix(id, PrefabPrefix) }

// Prefab is a chunk in a space of its own. A Folder reads it by its ID, as it does any chunk.
type Prefab struct {
	Entry
	Name   string `json:"name"`             // its path under prefabs/, without the extension
	Lights Lights `json:"lights,omitempty"` // its own real-time and mixed ones, in its space
}

// Placement is one copy of a prefab in the world.
type Placement struct {
	Prefab string     `json:"prefab"` // its ID
	Name   string     `json:"name"`   // no other placement has it
	Source string     `json:"source"` // the file that places it
	Matrix mgl64.Mat4 `json:"matrix"` // from the prefab's space to the world's
	Bounds scene.Box  `json:"bounds"` // in the world
}

// Prefabs lists the prefabs in order of their IDs.
func (f *Folder) Prefabs() []Prefab { return slices.Clone(f.manifest.Prefabs) }

// Placements lists the copies of the prefabs.
func (f *Folder) Placements() []Placement { return slices.Clone(f.manifest.Placements) }

// Entries lists all that has files of its own, the chunks and the prefabs, in order of their IDs.
func (f *Folder) Entries() []Entry { return f.manifest.entries() }

// newManifest lists entries, which are in order of their IDs, and the copies of the prefabs among them.
func newManifest(
	world World, entries []Entry, prefabs map[string]Prefab, copies []Placement, scenarios []Scenario,
) manifest {
	m := manifest{Version: version, World: world, Chunks: []Entry{}, Scenarios: listScenarios(scenarios)}
	listed := map[string]scene.Box{}
	for _, e := range entries {
		if p := prefabs[e.ID]; IsPrefab(e.ID) {
			p.Entry, listed[e.ID] = e, e.Bounds
			m.Prefabs = append(m.Prefabs, p)
		} else {
			m.Chunks = append(m.Chunks, e)
		}
	}
	for _, c := range copies {
		if bounds, ok := listed[c.Prefab]; ok {
			c.Bounds = bounds.Transformed(&c.Matrix)
			m.Placements = append(m.Placements, c)
		}
	}
	return m
}

func (m *manifest) entries() []Entry {
	entries := slices.Clone(m.Chunks)
	for _, p := range m.Prefabs {
		entries = append(entries, p.Entry)
	}
	slices.SortFunc(entries, compareEntries)
	return entries
}

func compareEntries(a, b Entry) int { return cmp.Compare(a.ID, b.ID) }

// While an export replaces its chunks, its manifest names their copies in hidden folders.
var stagedRecord = regexp.MustCompile(`^chunks/\.kiln-[0-9a-f]{32}/(` + anyPrefix + `)?chunk\.json$`)

// check makes sure that the manifest of the scenario with a prefix names only what is in its own folder, and what it
// lists.
func (m *manifest) check(prefix string) error {
	for i, s := range m.Scenarios {
		if s.Manifest != manifestOf(i, s.Name) {
			return fmt.Errorf("scenario %.80q is not where Kiln puts it", s.Name)
		}
	}
	prefabs := map[string]bool{}
	for _, p := range m.Prefabs {
		prefabs[p.ID] = true
	}
	for _, entry := range m.entries() {
		named := IsPlainName(entry.ID) && IsPrefab(entry.ID) == prefabs[entry.ID]
		placed := entry.File == PathOf(entry.ID, RecordName) || entry.File == PathOf(entry.ID, prefix+RecordName)
		if !named || !placed && !stagedRecord.MatchString(entry.File) {
			return fmt.Errorf("chunk %q is not where Kiln puts it", entry.ID)
		}
	}
	for _, c := range m.Placements {
		if !prefabs[c.Prefab] || !(math.Abs(c.Matrix.Det()) > 0) || c.Matrix.Row(3) != (mgl64.Vec4{0, 0, 0, 1}) {
			return fmt.Errorf("placement %q needs a listed prefab, and an affine matrix that does not flatten", c.Name)
		}
	}
	return nil
}

// NewEntry returns the entry of a chunk or a prefab.
func NewEntry(id string, bounds scene.Box) Entry { return Entry{id, PathOf(id, RecordName), bounds} }
