package project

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
	maxCopies        = 100_000
	maxCopiedObjects = 2_000_000
)

// prefab is a scene that is baked in a space of its own.
type prefab struct {
	id, name string
	file     *sceneFile
	settings config.Prefab
	bounds   scene.Box

	parts    []placement // the copies that it holds, however deep, in its space
	resolved bool        // whether parts is complete
	lamps    []scene.Light
	lit      bool // whether lamps has been filled in
	ground   []*plan.Object
}

// placement is one copy of a prefab. In a list, the copies that it holds come straight after it.
type placement struct {
	*prefab
	label, source string
	matrix        mgl64.Mat4
}

func (p placement) box() scene.Box { return p.bounds.Transformed(&p.matrix) }

func isPrefab(file string) bool { return strings.HasPrefix(strings.ToLower(file), prefabsDir) }

// prefabName returns the name that a prefab's file, or its name as someone wrote it, stands for.
func prefabName(written string) string {
	name := path.Clean(strings.TrimSpace(written))
	if isPrefab(name) {
		name = name[len(prefabsDir):]
	}
	if isScene(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return norm.NFC.String(name)
}

func prefabKey(written string) string { return strings.ToLower(prefabName(written)) }

var unsafeInID = regexp.MustCompile(`[^\pL\pM\pN_-]+`)

// library is a project's prefabs, by prefabKey.
type library map[string]*prefab

func newLibrary(files []*sceneFile) (library, error) {
	const maxID = 200 // bytes, which leaves room in a file's name
	l := library{}
	folders := map[string]*prefab{}
	for _, file := range files {
		if !isPrefab(file.name) {
			continue
		}
		p := &prefab{name: prefabName(file.name), file: file, settings: config.DefaultPrefab()}
		p.bounds = scene.EmptyBox()
		p.id = baked.PrefabPrefix + unsafeInID.ReplaceAllString(p.name, "-")
		if other := folders[strings.ToLower(p.id)]; other != nil {
			return nil, fmt.Errorf("%s and %s would both be baked as %s: rename one, or list it in [scene] exclude",
				other.file.name, file.name, p.id)
		}
		if len(p.id) > maxID {
			return nil, fmt.Errorf("%s: its name and folders are too long to be one folder's name in the output: "+
				"shorten them", file.name)
		}
		for _, o := range p.file.objects {
			p.bounds = p.bounds.Union(o.Bounds)
		}
		l[prefabKey(file.name)] = p
		folders[strings.ToLower(p.id)] = p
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
			text := l.missing(settings.Where, settings.Name)
			warnings = append(warnings, scene.Warning{Text: text, Cause: "no prefab"})
		case p.settings.Where != "":
			return warnings, fmt.Errorf("%s: %s already has a [[prefab]], at %s; join the two",
				settings.Where, p.name, p.settings.Where)
		default:
			p.settings = settings
		}
	}
	return warnings, nil
}

// place returns the copies that are asked for, with all that they hold. They are to go inside the prefabs within.
func (l library) place(places []config.Place, within ...*prefab) (copies []placement, err error) {
	objects := 0
	for _, place := range places {
		p := l[prefabKey(place.Prefab)]
		if p == nil {
			return nil, errors.New(l.missing(place.Where, place.Prefab))
		}
		if slices.Contains(within, p) {
			return nil, fmt.Errorf("%s: it puts the prefab %s inside itself; remove the node, or its mark",
				place.Where, p.name)
		}
		if err := l.resolve(p, within...); err != nil {
			return nil, err
		}
		first := len(copies)
		label := cmp.Or(place.Name, p.name)
		copies = append(copies, placement{p, label, place.File, place.Transform})
		for _, part := range p.parts {
			matrix := scene.Compose(&place.Transform, &part.matrix)
			copies = append(copies, placement{part.prefab, label + "/" + part.label, place.File, matrix})
		}
		for _, c := range copies[first:] {
			const maxDistance, minVolume = 1e9, 1e-13
			box := c.box()
			near := box.Empty() || max(box.Min.Len(), box.Max.Len()) < maxDistance
			if !near || !(math.Abs(c.matrix.Det()) > minVolume) {
				return nil, fmt.Errorf("%s: the copy is too small, or reaches more than %g m from the origin; "+
					"check its position and scale", place.Where, maxDistance)
			}
			objects += len(c.file.objects) + len(c.file.lights)
		}
		if len(copies) > maxCopies || objects > maxCopiedObjects {
			return nil, fmt.Errorf("%s: this passes the limit of %s copies of prefabs, with %s objects in all; "+
				"place fewer", place.Where, plain.Number(maxCopies), plain.Number(maxCopiedObjects))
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
func distinguish(copies []placement) {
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

// placePrefabs gives the world its prefabs and their copies. A world of one file keeps only the prefabs that it places.
func (w *World) placePrefabs(alone bool) error {
	l, err := newLibrary(w.scenes)
	if err != nil {
		return err
	}
	warnings, err := l.configure(w.Config.Prefabs)
	w.Warnings = append(w.Warnings, warnings...)
	if err != nil {
		return err
	}
	var used []*sceneFile
	places := slices.Clone(w.Config.Places)
	for _, file := range w.scenes {
		if !isPrefab(file.name) {
			places = append(places, file.copies...)
			used = append(used, file)
		}
	}
	if w.copies, err = l.place(places); err != nil {
		return err
	}
	distinguish(w.copies)
	for _, p := range l.sorted() {
		if alone && !p.resolved {
			continue
		}
		if err := l.resolve(p); err != nil {
			return err
		}
		w.prefabs = append(w.prefabs, p)
		used = append(used, p.file)
	}
	w.scenes = used
	return nil
}

// takeCopies moves a scene's marked nodes to the file's copies, and drops what they hold. A prefab's
// own file may keep the mark that names it.
func (f *sceneFile) takeCopies(c *config.Config, s *scene.Scene) error {
	marked := func(extras map[string]any) bool {
		mark := extras["kiln_prefab"]
		if mark == nil || mark == "" {
			return false
		}
		text, _ := mark.(string)
		return !isPrefab(f.name) || prefabKey(strings.ReplaceAll(text, `\`, "/")) != prefabKey(f.name)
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
func (w *World) unlit() bool {
	files := map[*sceneFile]bool{{objects: w.objects, lights: w.Lights}: true}
	for _, c := range w.copies {
		files[c.file] = true
	}
	if len(w.objects)+len(w.copies) == 0 {
		for _, p := range w.prefabs {
			files[p.file] = true
		}
	}
	filled := false
	for f := range files {
		if len(f.lights) > 0 || anyGlows(f.objects) {
			return false
		}
		filled = filled || len(f.objects) > 0
	}
	return filled
}
