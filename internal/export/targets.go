package export

import (
	"io/fs"
	"regexp"
	"slices"

	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/export/encode"
	"kiln/internal/export/glb"
	"kiln/internal/export/gltf"
	"kiln/internal/export/godot"
	"kiln/internal/export/unity"
	"kiln/internal/export/unreal"
)

// targets has an entry for each row of config's table of targets.
var targets = map[string]encode.Target{
	"glb":    glb.Target{},
	"gltf":   gltf.Target{},
	"godot":  godot.Target{},
	"unity":  unity.Target{},
	"unreal": unreal.Target{},
}

// anyPrefix matches what the names of a later scenario's files start with.
const anyPrefix = `scenario-[a-z0-9_-]+\.`

var scenarioManifest = regexp.MustCompile(`^` + anyPrefix + `manifest\.json$`)

// chunkFile matches the names that an export writes in a chunk's folder. A folder may change its target.
var chunkFile = func() *regexp.Regexp {
	names := `\.export\.json|\.(` + anyPrefix + `)?border-\w+\.bin|(` + anyPrefix + `)?(` + baked.DataNames +
		`|(reflection|` + baked.MapNames + `)` + encode.TextureSuffix + `)`
	for _, target := range targets {
		if own := target.Traits().ChunkFiles; own != "" {
			names += "|" + own
		}
	}
	return regexp.MustCompile(`^(` + names + `)$`)
}()

// isWorldFile reports whether any target makes a file of the whole world by this name.
func isWorldFile(name string) bool {
	for _, target := range targets {
		if slices.Contains(target.Traits().WorldFiles, name) {
			return true
		}
	}
	return false
}

// rootFiles returns those that an export has beside its manifest.
func rootFiles(target string) (files []ledger.File) {
	if targets[target] == nil || targets[target].Traits().RootFiles == nil {
		return nil
	}
	root := targets[target].Traits().RootFiles
	entries, _ := fs.ReadDir(root, ".") // they are in the binary
	for _, entry := range entries {
		data, _ := fs.ReadFile(root, entry.Name())
		files = append(files, ledger.File{Name: entry.Name(), Data: data})
	}
	return files
}
