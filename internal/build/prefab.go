package build

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/text/unicode/norm"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/plain"
	"kiln/scene"
)

const prefabsDir = "prefabs/"

// Limits on what placing can multiply a small project to.
const (
	mostCopies        = 100_000
	mostCopiedObjects = 2_000_000
)

// prefab is a scene that is baked in a space of its own.
type prefab struct {
	id, name string
	path     string // of its file, from the project's folder
	file     *sceneFile
	settings config.Prefab
	bounds   scene.Box

	parts    []placed // the copies that it holds, however deep, in its space
	resolved bool     // whether parts is complete
	lamps    []scene.Light
	lit      bool // whether lamps has been filled in
	ground   []*plan.Object
}

// placed is one copy of a prefab. In a list, the copies that it holds come straight after it.
type placed struct {
	*prefab
	label, source string
	matrix        mgl64.Mat4
}

func (p placed) box() scene.Box { return p.bounds.Transformed(&p.matrix) }

func isPrefab(file string) bool { return strings.HasPrefix(strings.ToLower(file), prefabsDir) }

// prefabName returns the name that a prefab's file, or its name as someone wrote it, stands for.
func prefabName(written string) string {
	name := path.Clean(strings.TrimSpace(written))
	if isPrefab(name) {
		name = name[len(prefabsDir):]
	}
	if readers[extension(name)] != nil {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return norm.NFC.String(name)
}

func prefabKey(written string) string { return strings.ToLower(prefabName(written)) }

var unsafeInID = regexp.MustCompile(`[^\pL\pM\pN_-]+`)

// library is a project's prefabs, by prefabKey.
type library map[string]*prefab

func newLibrary(names []string, files map[string]*sceneFile) (library, error) {
	const longestID = 200 // bytes, which leaves room in a file's name
	l, folders := library{}, map[string]*prefab{}
	for _, file := range names {
		if !isPrefab(file) {
			continue
		}
		p := &prefab{name: prefabName(file), path: file, file: files[file], settings: config.DefaultPrefab(), bounds: scene.EmptyBox()}
		p.id = baked.PrefabPrefix + unsafeInID.ReplaceAllString(p.name, "-")
		if other := folders[strings.ToLower(p.id)]; other != nil {
			return nil, fmt.Errorf("%s and %s would both be baked as %s: rename one, or list it in [scene] exclude", other.path, file, p.id)
		}
		if len(p.id) > longestID {
			return nil, fmt.Errorf("%s: its name and folders are too long to be one folder's name in the output: shorten them", file)
		}
		for _, o := range p.file.objects {
			p.bounds = p.bounds.Union(o.Bounds)
		}
		l[prefabKey(file)], folders[strings.ToLower(p.id)] = p, p
	}
	return l, nil
}

func (l library) sorted() []*prefab {
	return slices.SortedFunc(maps.Values(l), func(a, b *prefab) int { return cmp.Compare(a.id, b.id) })
}

func (l library) missing(where, name string) string {
	advice := fmt.Sprintf("save it as %s%.200s.glb", prefabsDir, prefabName(name))
	if len(l) > 0 {
		var names []string
		for _, p := range l.sorted() {
			names = append(names, p.name)
		}
		advice += fmt.Sprintf(", or name one of these: %.300s", strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s: there is no prefab %.200q; %s", where, name, advice)
}

// configure gives each prefab its [[prefab]].
func (l library) configure(all []config.Prefab) (warnings []scene.Warning, err error) {
	for _, settings := range all {
		switch p := l[prefabKey(settings.Name)]; {
		case p == nil:
			warnings = append(warnings, scene.Warning{Text: l.missing(settings.Where, settings.Name), Cause: "no prefab"})
		case p.settings.Where != "":
			return warnings, fmt.Errorf("%s: %s already has a [[prefab]], at %s; join the two", settings.Where, p.name, p.settings.Where)
		default:
			p.settings = settings
		}
	}
	return warnings, nil
}

// place returns the copies that are asked for, with all that they hold. Within are the prefabs that they are to be in.
func (l library) place(places []config.Place, within ...*prefab) (copies []placed, err error) {
	objects := 0
	for _, place := range places {
		p := l[prefabKey(place.Prefab)]
		if p == nil {
			return nil, errors.New(l.missing(place.Where, place.Prefab))
		}
		if slices.Contains(within, p) {
			return nil, fmt.Errorf("%s: it puts the prefab %s inside itself; remove the node, or its mark", place.Where, p.name)
		}
		if err := l.resolve(p, within...); err != nil {
			return nil, err
		}
		first, label := len(copies), cmp.Or(place.Name, p.name)
		copies = append(copies, placed{p, label, place.File, place.Transform})
		for _, part := range p.parts {
			copies = append(copies, placed{part.prefab, label + "/" + part.label, place.File, scene.Compose(&place.Transform, &part.matrix)})
		}
		for _, c := range copies[first:] {
			const farthest, leastVolume = 1e9, 1e-13
			if box := c.box(); !box.Empty() && !(max(box.Min.Len(), box.Max.Len()) < farthest) || !(math.Abs(c.matrix.Det()) > leastVolume) {
				return nil, fmt.Errorf("%s: the copy is too small, or reaches more than %g m from the origin; check its position and scale", place.Where, farthest)
			}
			objects += len(c.file.objects) + len(c.file.lights)
		}
		if len(copies) > mostCopies || objects > mostCopiedObjects {
			return nil, fmt.Errorf("%s: this passes the limit of %s copies of prefabs, with %s objects in all; place fewer",
				place.Where, plain.Number(mostCopies), plain.Number(mostCopiedObjects))
		}
	}
	return copies, nil
}

func (l library) resolve(p *prefab, within ...*prefab) (err error) {
	if !p.resolved {
		p.parts, err = l.place(p.file.copies, append(slices.Clip(within), p)...)
		p.resolved = true
	}
	return err
}

// distinguish numbers the copies whose labels an earlier one has.
func distinguish(copies []placed) {
	taken, counts := map[string]bool{}, map[string]int{}
	for _, c := range copies {
		taken[c.label] = true
	}
	for i, c := range copies {
		counts[c.label]++
		if counts[c.label] == 1 {
			continue
		}
		for taken[copies[i].label] {
			copies[i].label = fmt.Sprint(c.label, " ", counts[c.label])
			if taken[copies[i].label] {
				counts[c.label]++
			}
		}
		taken[copies[i].label] = true
	}
}

// placePrefabs gives the world its prefabs and their copies, and returns the names of the files that it is made of.
// A world of one file has only the prefabs that it places.
func (w *Workspace) placePrefabs(world *world, names []string) (used []string, err error) {
	l, err := newLibrary(names, w.files)
	if err != nil {
		return names, err
	}
	warnings, err := l.configure(world.config.Prefabs)
	world.warnings = append(world.warnings, warnings...)
	if err != nil {
		return names, err
	}
	places := slices.Clone(world.config.Places)
	for _, name := range names {
		if !isPrefab(name) {
			places, used = append(places, w.files[name].copies...), append(used, name)
		}
	}
	if world.copies, err = l.place(places); err != nil {
		return names, err
	}
	distinguish(world.copies)
	for _, p := range l.sorted() {
		if w.single != "" && !p.resolved {
			continue
		}
		if err := l.resolve(p); err != nil {
			return names, err
		}
		world.prefabs, used = append(world.prefabs, p), append(used, p.path)
	}
	return used, nil
}

// takeCopies moves a scene's marked nodes to the file's copies, and drops what they hold. A prefab's
// own file may keep the mark that names it.
func (f *sceneFile) takeCopies(c *config.Config, name string, s *scene.Scene) error {
	marked := func(extras map[string]any) bool {
		mark, found := extras["kiln_prefab"]
		text, _ := mark.(string)
		return found && mark != nil && mark != "" && (!isPrefab(name) || prefabKey(strings.ReplaceAll(text, `\`, "/")) != prefabKey(name))
	}
	for i := range s.Copies {
		if marked(s.Copies[i].Extras) {
			place, err := c.Placed(&s.Copies[i])
			if err != nil {
				return err
			}
			f.copies = append(f.copies, place)
		}
	}
	held := func(o scene.Object) bool { return marked(o.Extras) }
	s.Objects, s.Points = slices.DeleteFunc(s.Objects, held), slices.DeleteFunc(s.Points, held)
	s.Lights = slices.DeleteFunc(s.Lights, func(l scene.Light) bool { return marked(l.Extras) })
	return nil
}

// unlit reports whether the world has things in it, and no light or emitter.
func (world *world) unlit() bool {
	files := map[*sceneFile]bool{{objects: world.objects, lights: world.lights}: true}
	for _, c := range world.copies {
		files[c.file] = true
	}
	if len(world.objects)+len(world.copies) == 0 {
		for _, p := range world.prefabs {
			files[p.file] = true
		}
	}
	filled := false
	for f := range files {
		if len(f.lights) > 0 || slices.ContainsFunc(f.objects, func(o *plan.Object) bool { return glows(o.Materials) }) {
			return false
		}
		filled = filled || len(f.objects) > 0
	}
	return filled
}
