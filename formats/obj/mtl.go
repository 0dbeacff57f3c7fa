package obj

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"kiln/formats/internal/source"
	"kiln/scene"
)

// library holds the materials of an .obj file's .mtl files. Only those in use are worked out, so
// that the others' textures are not read.
type library struct {
	out         *source.Collector
	opened      map[string]bool
	incomplete  bool // a file could not be read, and a warning has said so
	definitions map[string]*definition
	lookalikes  map[string]*definition // by materialKey
	materials   map[string]*scene.Material
	cutouts     map[[2]scene.Hash]cutout
	merged      int   // pixels decoded for cutouts
	room        int64 // bytes reserved for making one
}

func newLibrary(out *source.Collector) *library {
	return &library{
		out: out, opened: map[string]bool{}, definitions: map[string]*definition{},
		lookalikes: map[string]*definition{}, materials: map[string]*scene.Material{},
		cutouts: map[[2]scene.Hash]cutout{},
	}
}

// definition is what an .mtl file says of a material, by keyword in lower case.
type definition struct {
	folder string
	values map[string][3]float64
	maps   map[string]fields
}

// One name may hold blanks, so several are told apart by their extension.
var betweenNames = regexp.MustCompile(`(?i)(\.mtl"?)[\s\pZ]+`)

// open reads the files of an mtllib statement.
func (b *library) open(folder, names string) error {
	for name := range strings.Lines(betweenNames.ReplaceAllString(names, "$1\n")) {
		name = strings.Trim(trimBlanks(name), `"`)
		if name == "" || name[0] == '#' {
			continue
		}
		if err := b.read(folder, name); err != nil {
			return fmt.Errorf("material file %.200q: %w", name, err)
		}
	}
	return nil
}

func (b *library) read(folder, name string) error {
	path, err := b.out.Locate(folder, name)
	if err != nil || b.opened[path] {
		return err
	}
	b.opened[path] = true
	data, err := b.out.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		b.out.Warn("material file %.200q is missing, so its materials are grey; put it beside the scene", name)
		b.incomplete = true
		return nil
	}
	if err == nil {
		data, err = source.Text(data)
	}
	if err != nil {
		return err
	}
	return b.parse(string(data), filepath.Dir(path))
}

func (b *library) parse(text, folder string) error {
	var d *definition
	return eachStatement(text, func(keyword string, args fields) error {
		keyword = strings.ToLower(keyword)
		if keyword == "newmtl" {
			d = &definition{folder, map[string][3]float64{}, map[string]fields{}}
			b.definitions[args.name()] = d
			b.lookalikes[materialKey(args.name())] = d
		}
		if d == nil {
			return nil
		}
		switch keyword {
		case "map_kd", "map_ke", "map_d", "norm":
			d.maps[keyword] = args
		case "kd", "ks", "ke", "d", "tr", "ns", "pr", "pm":
			rest := args
			switch form := rest.next(); form {
			case "spectral", "xyz":
				b.out.Warn("%s colours in material files are skipped; write them as RGB", form)
				return nil
			case "-halo":
				args = rest
			}
			var v [3]float64
			count, err := args.numbers(v[:], 1)
			if count < 3 {
				v[1], v[2] = v[0], v[0]
			}
			d.values[keyword] = v
			if keyword == "ks" { // it is seldom used, so a bad one is passed over
				return nil
			}
			return err
		}
		return nil
	})
}
