package export

import (
	"path/filepath"
	"strings"

	"kiln/formats/baked"
	"kiln/internal/export/encode"
)

// scenario is one that an export holds. A bake that has no scenarios counts as one.
type scenario struct {
	*encode.Profile        // with its bake, and the range once that is fitted
	prefix          string // of its files; the export's first has none
}

// scenariosOf returns all of the bake's, for an engine that switches between them, or else the one that is asked for.
func scenariosOf(r *Request, bake *baked.Folder) (all []scenario, err error) {
	target, names := targets[r.Profile.Target], []string{r.Profile.Scenario}
	if target.Traits().Switches && r.Profile.Scenario == "" && len(bake.Scenarios()) > 0 {
		names = bake.Scenarios()
	}
	for i, name := range names {
		own, err := bake.InScenario(name)
		if err != nil {
			return nil, refuse("%w", err)
		}
		s := scenario{Profile: encode.NewProfile(r.Profile, target, r.Config, own)}
		if i > 0 {
			s.prefix = strings.TrimSuffix(filepath.Base(own.ManifestPath()), baked.ManifestName)
		}
		all = append(all, s)
	}
	return all, nil
}

// name returns that of one of the scenario's own files, given its plain name. A hidden file stays hidden.
func (s scenario) name(plain string) string {
	if rest, hidden := strings.CutPrefix(plain, "."); hidden {
		return "." + s.prefix + rest
	}
	return s.prefix + plain
}

// addFiles adds a chunk, as it was encoded in the scenario, to those of the scenarios before it. Its mesh is theirs.
func (s scenario) addFiles(files map[string][]byte, d *encode.Chunk) {
	renamed := map[string]string{}
	for name, data := range d.Files {
		if s.prefix == "" || name != d.Record["mesh"] && name != d.Record["uvs"] && baked.IsPlainName(name) {
			renamed[name], files[s.name(name)] = s.name(name), data
		}
	}
	if s.prefix != "" {
		record, _ := encode.ParseObject(d.Files[baked.RecordName]) // it has just been written
		files[s.name(baked.RecordName)] = baked.IndentedJSON(renameFiles(record, renamed))
	}
}

// renameFiles replaces the names of files in parsed JSON.
func renameFiles(value any, renamed map[string]string) any {
	switch v := value.(type) {
	case string:
		if name, isFile := renamed[v]; isFile {
			return name
		}
	case []any:
		for i := range v {
			v[i] = renameFiles(v[i], renamed)
		}
	case encode.Object:
		for key, member := range v {
			if _, isText := member.(string); !isText || key != "id" && key != "name" && key != "source" {
				v[key] = renameFiles(member, renamed)
			}
		}
	}
	return value
}
