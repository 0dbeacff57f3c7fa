package export

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/export/encode"
	"kiln/scene"
)

func entriesOf(manifest encode.Object) []encode.Object {
	return slices.Concat(encode.Objects(manifest, "chunks"), encode.Objects(manifest, "prefabs"))
}

func (j *job) manifestNames() []string {
	return encode.Each(j.scenarios, func(s scenario) string { return s.name(baked.ManifestName) })
}

// root returns the target's files and then the manifests, with the first scenario's last.
func (j *job) root() ([]ledger.File, error) {
	files := rootFiles(j.profile.Target)
	for s, name := range slices.Backward(j.manifestNames()) {
		manifest, err := j.manifest(s)
		if err != nil {
			return nil, err
		}
		files = append(files, ledger.File{Name: name, Data: baked.IndentedJSON(manifest)})
	}
	return files, nil
}

// manifest returns that of a scenario, which is the bake's with the export's keys added.
func (j *job) manifest(s int) (encode.Object, error) {
	p := j.scenarios[s]
	data, err := os.ReadFile(p.Bake.ManifestPath())
	if err != nil {
		return nil, err
	}
	manifest, err := encode.ParseObject(data)
	if err != nil {
		return nil, err
	}
	if name := p.Bake.Scenario(); name != "" && len(j.scenarios) == 1 {
		manifest["scenarios"] = []encode.Object{{"name": name, "manifest": baked.ManifestName}}
	}
	maps.Copy(manifest, encode.Object{"target": p.Target, "encoding": p.Encoding, "decode": p.Layout.Name()})
	if p.Range > 0 {
		manifest["range"] = p.Range
	}
	chunks := map[any]*chunk{}
	for _, c := range j.chunks {
		chunks[c.ID] = c
	}
	for _, entry := range entriesOf(manifest) {
		c := chunks[entry["id"]]
		if c == nil {
			return nil, errors.New("the bake gained a chunk during the export; export again")
		}
		entry["file"] = c.dir + "/" + p.name(baked.RecordName)
		shipped := maps.Clone(c.receipt.Files)
		maps.DeleteFunc(shipped, func(name string, _ listed) bool { return name[0] == '.' && baked.IsPlainName(name) })
		entry["hash"] = scene.HashOf(baked.IndentedJSON(shipped))
		entry["memory"] = c.receipt.measures()[s].Memory.Total()
	}
	return manifest, nil
}

func (j *job) writeRoot() error {
	files, err := j.root()
	if err != nil {
		return err
	}
	return j.to.Write(files...)
}

// commit switches readers to the new export with one rename of the manifest. Chunks that wait in hidden folders are
// then copied to their own, which nothing leads to any more, and the manifest is switched to those.
func (j *job) commit(ctx context.Context) error {
	err := j.writeRoot()
	if err == nil {
		err = j.each(ctx, func(_ context.Context, c *chunk) error { return j.to.moveHome(c) })
	}
	if err == nil {
		err = j.writeRoot()
	}
	if err == nil {
		err = j.writeWorld()
	}
	return err
}

// findWorld sets j.world if the files of the whole world are current, and returns the key of all that they depend on.
func (j *job) findWorld() (key scene.Hash, stale bool, err error) {
	if j.profile.Assemble == nil || j.Profile.ChunksOnly {
		return key, false, nil
	}
	root, err := j.root()
	if err != nil {
		return key, true, err
	}
	key = hashOf(Revision, scene.HashOf(root[len(root)-1].Data), j.Profile.StreamRadius)
	j.world = j.to.current(".", key)
	return key, j.world == nil, nil
}

func (j *job) writeWorld() error {
	key, stale, err := j.findWorld()
	if !stale || err != nil {
		return err
	}
	files, err := j.profile.Assemble(j.profile, os.DirFS(j.to.Dir()))
	if err != nil {
		return err
	}
	j.world = newReceipt(key, files)
	return j.to.Write(filesOf(".", files, j.world)...)
}

func (j *job) rootIsCurrent() bool {
	files, err := j.root()
	_, stale, _ := j.findWorld() // an error makes it stale
	return err == nil && !stale && !slices.ContainsFunc(files, func(file ledger.File) bool { return !j.to.Holds(file) })
}
