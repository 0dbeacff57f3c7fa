package baked

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kiln/internal/base/ledger"
	"kiln/internal/base/pool"
	"kiln/scene"
	"kiln/scene/quality"
)

const anyPrefix = `scenario-[a-z0-9_-]+\.`

// The files of the first scenario have the plain names. Those of another lie beside them, and start with its prefix.
var (
	scenarioPrefix = regexp.MustCompile(`^` + anyPrefix)
	unsafeInPrefix = regexp.MustCompile(`[^a-z0-9_-]+`)
	// commonFile matches the files of a chunk that all scenarios have in common, beside its images.
	commonFile = regexp.MustCompile(`^(mesh\.glb|uvs\.bin|bake\.json|coverage-\d+\.png)$`)
)

// prefixOf returns that of a scenario's files. It is safe on any system, and no other name has it.
func prefixOf(scenario string) string {
	const maxLength = 32
	word := unsafeInPrefix.ReplaceAllString(strings.ToLower(scenario), "-")
	if word != scenario || word == "" || len(word) > maxLength {
		word = fmt.Sprintf("%.*s-%.8s", maxLength, word, scene.HashOf([]byte(scenario)))
	}
	return "scenario-" + word + "."
}

// cutPrefix parts a file's name into its scenario's prefix, if it has one, and its plain name.
func cutPrefix(name string) (prefix, plain string) {
	prefix = scenarioPrefix.FindString(name)
	return prefix, name[len(prefix):]
}

func isCommon(name string) bool { return commonFile.MatchString(name) || SharedImage.MatchString(name) }

func isManifest(name string) bool {
	_, plain := cutPrefix(name)
	return plain == ManifestName
}

// Scenario is what the manifest of one scenario says of its own.
type Scenario struct {
	Name    string
	World   World
	Prefabs []Prefab // for their lights
}

// listedScenario is a scenario as every manifest lists it.
type listedScenario struct {
	Name     string `json:"name"`
	Manifest string `json:"manifest"`
}

func listScenarios(scenarios []Scenario) (listed []listedScenario) {
	for i, s := range scenarios {
		listed = append(listed, listedScenario{s.Name, manifestOf(i, s.Name)})
	}
	return listed
}

func manifestOf(index int, scenario string) string {
	if index == 0 {
		return ManifestName
	}
	return prefixOf(scenario) + ManifestName
}

// files returns the manifests of the scenarios after the first, and then m. A chunk that lacks a scenario's files, as
// a locked one may, shows the first scenario's light in it.
func (m manifest) files(scenarios []Scenario, has func(id, prefix string) bool) (files []ledger.File) {
	for _, s := range scenarios[min(1, len(scenarios)):] {
		other, prefix := m, prefixOf(s.Name)
		other.World, other.Chunks, other.Prefabs = s.World, slices.Clone(m.Chunks), slices.Clone(m.Prefabs)
		point := func(e *Entry) {
			if has(e.ID, prefix) {
				e.File = PathOf(e.ID, prefix+RecordName)
			}
		}
		for i := range other.Chunks {
			point(&other.Chunks[i])
		}
		for i := range other.Prefabs {
			p := &other.Prefabs[i]
			point(&p.Entry)
			if k := slices.IndexFunc(s.Prefabs, func(own Prefab) bool { return own.ID == p.ID }); k >= 0 {
				p.Lights = s.Prefabs[k].Lights
			}
		}
		files = append(files, ledger.File{Name: prefix + ManifestName, Data: IndentedJSON(other)})
	}
	return append(files, ledger.File{Name: ManifestName, Data: IndentedJSON(m)})
}

// Scenarios lists the names of the folder's scenarios. Open shows the first. It is empty if there are none.
func (f *Folder) Scenarios() (names []string) {
	for _, s := range f.manifest.Scenarios {
		names = append(names, s.Name)
	}
	return names
}

// Scenario returns the name of the one that the folder shows, or "" if there are none.
func (f *Folder) Scenario() string {
	for _, s := range f.manifest.Scenarios {
		if s.Manifest == f.prefix+ManifestName {
			return s.Name
		}
	}
	return ""
}

// OpenScenario is Open for the scenario of a name. The empty name stands for the first.
func OpenScenario(dir, name string) (*Folder, error) {
	f, err := Open(dir)
	if err != nil {
		return nil, err
	}
	return f.InScenario(name)
}

// InScenario returns the folder as it shows the scenario of a name. The empty name stands for the first.
func (f *Folder) InScenario(name string) (*Folder, error) {
	names := f.Scenarios()
	switch at := slices.Index(names, name); {
	case name != "" && len(names) == 0:
		return nil, fmt.Errorf("%s has no scenarios: add a [[scenario]] called %.80q to kiln.toml, and bake",
			f.dir, name)
	case name != "" && at < 0:
		return nil, fmt.Errorf("%s has no scenario %.80q: it has %.80q", f.dir, name, names)
	case at > 0:
		return open(f.dir, prefixOf(name))
	case f.prefix != "":
		return Open(f.dir)
	}
	return f, nil
}

// AsScenario returns the folder for reading chunks in a scenario after the first, whether or not it is listed yet.
func (f *Folder) AsScenario(name string) *Folder { return &Folder{dir: f.dir, prefix: prefixOf(name)} }

// ManifestPath returns that of the manifest of the scenario that the folder shows.
func (f *Folder) ManifestPath() string { return filepath.Join(f.dir, f.prefix+ManifestName) }

// prefixIn returns that of the files that a chunk shows.
func (f *Folder) prefixIn(id string) string {
	if f.lacking[id] {
		return ""
	}
	return f.prefix
}

// PlainNames returns the text of a scenario's chunk.json with the plain names of its files, as Stamp lists them.
func PlainNames(record []byte) (text []byte) {
	for line := range bytes.Lines(record) {
		if !notAFile.Match(line) {
			line = quotedPrefix.ReplaceAll(line, []byte(`"`))
		}
		text = append(text, line...)
	}
	return text
}

var quotedPrefix = regexp.MustCompile(`"` + anyPrefix)

// Has reports whether the chunk has the files of a scenario after the first.
func (c Condition) Has(scenario string) bool { return slices.Contains(c.prefixes, prefixOf(scenario)) }

// ScenarioMeasures are those of a chunk in a scenario after the first.
type ScenarioMeasures struct {
	Name     string           `json:"name"`
	Measures quality.Measures `json:"measures"`
}

// of returns the stamp as if the scenario with a prefix were the only one.
func (s *Stamp) of(prefix string) *Stamp {
	own := *s
	own.Files, own.Scenarios = map[string]scene.Hash{}, nil
	for name, hash := range s.Files {
		if its, plain := cutPrefix(name); its == prefix || isCommon(name) {
			own.Files[plain] = hash
		}
	}
	for _, other := range s.Scenarios {
		if prefixOf(other.Name) == prefix {
			own.Measures = other.Measures
		}
	}
	return &own
}

// prefixes lists those of the scenarios after the first.
func (s *Stamp) prefixes() (prefixes []string) {
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		if prefix, plain := cutPrefix(name); prefix != "" && plain == RecordName {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

// AddScenario adds the chunk as it is in a scenario after the first, where it differs only in its light. It returns the
// size of those pages.
func (e *Encoded) AddScenario(
	t *pool.Task, name string, chunk *scene.Chunk, border, spots []byte,
) (pageBytes int64, err error) {
	other, err := e.addScenario(t, name, chunk)
	other.add(BorderName, border)
	other.AddSpots(spots)
	return other.PageBytes, err
}

func (e *Encoded) addScenario(t *pool.Task, name string, chunk *scene.Chunk) (*Encoded, error) {
	other := &Encoded{prefix: prefixOf(name), record: e.record, files: e.files}
	err := other.addLight(t, chunk)
	other.addReflections(chunk)
	other.add(RecordName, IndentedJSON(other.record))
	return other, err
}
