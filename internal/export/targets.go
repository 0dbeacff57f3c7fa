package export

import (
	"regexp"

	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/export/encode"
	"kiln/internal/export/gltf"
	"kiln/internal/export/unity"
	"kiln/internal/export/unreal"
)

// targets has an entry for each row of config's table of targets.
var targets = map[string]encode.Target{
	"gltf":   gltf.Target{},
	"unity":  unity.Target{},
	"unreal": unreal.Target{},
}

// chunkFile matches the names that an export writes in a chunk's folder. A folder may change its target.
var chunkFile = func() *regexp.Regexp {
	names := `\.export\.json|\.border-\w+\.bin|` + baked.DataNames +
		`|(reflection|` + baked.MapNames + `)` + encode.TextureSuffix
	for _, target := range targets {
		if own := target.Traits().ChunkFiles; own != "" {
			names += "|" + own
		}
	}
	return regexp.MustCompile(`^(` + names + `)$`)
}()

// rootFiles returns those that an export has beside its manifest.
func rootFiles(target string) (files []ledger.File) {
	if targets[target] == nil {
		return nil
	}
	root := targets[target].Traits().RootFiles
	entries, _ := root.ReadDir(".") // they are in the binary
	for _, entry := range entries {
		data, _ := root.ReadFile(entry.Name())
		files = append(files, ledger.File{Name: entry.Name(), Data: data})
	}
	return files
}
