package plan

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/scene"
)

// State is a space at one moment, with its settings. Live light works from two of them, since planning a whole world
// takes too long to wait for.
type State struct {
	Space
	Settings *config.Bake
	Groups   []string // as in Job

	// Owned returns each chunk's objects.
	Owned func() map[string][]*Object

	scenarios []func() *State
}

// NewStates returns the state of a world, and then those of its prefabs. They all have the same light groups, and the
// sky of each prefab must be in the group of the world's.
func NewStates(s *config.Bake, world Space, prefabs ...Space) (states []*State) {
	spaces := append([]Space{world}, prefabs...)
	groups := lightGroups(spaces)
	for _, space := range spaces {
		states = append(states, newState(s, space, groups))
	}
	return states
}

func newState(s *config.Bake, space Space, groups []string) *State {
	state := &State{Space: space, Settings: s, Groups: groups, Owned: sync.OnceValue(func() map[string][]*Object {
		owned, p := map[string][]*Object{}, planner{Bake: s}
		for _, o := range space.Objects {
			if id := p.owner(o); id != nobody && !o.Options.Untraced {
				owned[id] = append(owned[id], o)
			}
		}
		return owned
	})}
	state.addScenarios()
	return state
}

// Same reports whether two states have the same things in them, under the same names.
func (s *State) Same(other *State) bool {
	alike := func(a, b *Object) bool {
		return a == b || a.Key == b.Key && a.Options == b.Options &&
			slices.Equal(Digest{}.exported(a), Digest{}.exported(b))
	}
	sameSky := func(a, b *Sky) bool { return a.Key == b.Key }
	return slices.EqualFunc(s.EachSky(), other.EachSky(), sameSky) &&
		slices.EqualFunc(s.Objects, other.Objects, alike) &&
		reflect.DeepEqual([]any{s.Lights, s.Markers}, []any{other.Lights, other.Markers})
}

// Follows reports whether a chunk that was baked in an earlier state has the same place and the same maps in this one.
func (s *State) Follows(earlier *State) bool {
	a, b := earlier.Settings, s.Settings
	return a.Chunks.Size == b.Chunks.Size && a.Chunks.By == b.Chunks.By && slices.Equal(earlier.Groups, s.Groups)
}

// Edit is what differs between two states, as light sees it.
type Edit struct {
	From, To *State
	Objects  []*Object        // those that only one of the two has
	Lights   [2][]scene.Light // those that only From has, and those that only To has
	Sky      bool             // whether it differs
	Bounces  bool             // whether their limit does
}

// EditFrom returns what has changed since an earlier state. If that is nil, nothing is known and everything has.
func (s *State) EditFrom(earlier *State) *Edit {
	e := &Edit{From: earlier, To: s}
	if earlier == nil {
		return e
	}
	gone, come := unshared(earlier.Objects, s.Objects, func(o *Object) scene.Hash { return o.Look })
	e.Objects = append(gone, come...)
	e.Lights[0], e.Lights[1] = unshared(earlier.lights(), s.lights(), func(l scene.Light) scene.Hash {
		return HashLight(&l)
	})
	e.Sky, e.Bounces = earlier.Sky.Key != s.Sky.Key, earlier.Settings.Trace.Bounces != s.Settings.Trace.Bounces
	return e
}

// unshared returns the items of each list that the other has no match for.
func unshared[T any](a, b []T, key func(T) scene.Hash) (onlyA, onlyB []T) {
	for len(a) > 0 && len(b) > 0 && key(a[0]) == key(b[0]) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && key(a[len(a)-1]) == key(b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	without := func(list, others []T) []T {
		counts := map[scene.Hash]int{}
		for _, item := range others {
			counts[key(item)]++
		}
		return slices.DeleteFunc(slices.Clone(list), func(item T) bool {
			k := key(item)
			counts[k]--
			return counts[k] >= 0
		})
	}
	return without(a, b), without(b, a)
}

func (s *State) lights() []scene.Light {
	return slices.DeleteFunc(slices.Clone(s.Lights), func(l scene.Light) bool { return !isBaked(&l) })
}

// Empty reports whether light sees no difference.
func (e *Edit) Empty() bool {
	return e.From != nil && !e.Sky && !e.Bounces && len(e.Objects)+len(e.Lights[0])+len(e.Lights[1]) == 0
}

// Place returns where the edit was made, unless it was made to the whole world.
func (e *Edit) Place() (at mgl64.Vec3, known bool) {
	for _, l := range slices.Concat(e.Lights[1], e.Lights[0]) {
		if l.Type != scene.Directional {
			return l.Position, true
		}
	}
	if len(e.Objects) > 0 {
		return e.Objects[len(e.Objects)-1].Bounds.Center(), true
	}
	return at, false
}

// Reaches reports whether the edit can change the light in a box by enough to preview.
func (e *Edit) Reaches(box scene.Box) bool {
	reaches := func(l scene.Light) bool { return e.To.named(l).reaches(box) }
	return e.Sky || slices.ContainsFunc(slices.Concat(e.Lights[:]...), reaches) || e.ChangesPaths(box)
}

func (s *State) named(l scene.Light) *namedLight {
	return &namedLight{Light: l, reach: Reach(s.Settings, &l)}
}

// ChangesPaths reports whether light that the edit leaves alone can come to a box differently.
func (e *Edit) ChangesPaths(box scene.Box) bool {
	return e.From == nil || e.Bounces ||
		len(e.Objects) > 0 && slices.ContainsFunc(e.Objects, e.surroundings(box, e.To.Lights).hold)
}

// Jobs returns what it takes to trace the light in a box, before the edit and after it. The first is nil if nothing
// is known of that. They have no far field, which cancels in their difference. Unless the whole light is wanted, they
// leave out the lights that they share.
func (e *Edit) Jobs(box scene.Box, whole bool) (before, after *Job) {
	lights := [2][]scene.Light{nil, e.To.lights()}
	if e.From != nil {
		lights[0] = e.From.lights()
		if !whole {
			lights = e.Lights
		}
	}
	around := e.surroundings(box, slices.Concat(lights[:]...))
	if e.From != nil {
		before = around.job(e.From, lights[0])
	}
	return before, around.job(e.To, lights[1])
}

// surroundings are the part of a space that the preview of a box is traced in.
type surroundings struct {
	box     scene.Box
	margin  float64
	sources []scene.Box // of the light from beyond the margin
}

func (e *Edit) surroundings(box scene.Box, lights []scene.Light) *surroundings {
	const maxLampsBeyond = 4
	s := &surroundings{box: box, margin: 0.75 * e.To.Settings.Chunks.Size}
	var beyond []*namedLight
	for _, l := range lights {
		switch lamp := e.To.named(l); {
		case !isBaked(&l):
		case l.Type == scene.Directional:
			s.sources = append(s.sources, sun(box, l.Direction.Scale(-1), l.Radius))
		case lamp.reaches(box) && lamp.place().Distance(box) > s.margin:
			beyond = append(beyond, lamp)
		}
	}
	faintness := func(l *namedLight) float64 {
		return math.Pow(l.place().Distance(box), 2) / float64(l.Color.Peak()*l.Intensity*l.EmittingArea())
	}
	slices.SortStableFunc(beyond, func(a, b *namedLight) int { return cmp.Compare(faintness(a), faintness(b)) })
	for _, l := range beyond[:min(len(beyond), maxLampsBeyond)] {
		s.sources = append(s.sources, l.place())
	}
	for _, state := range []*State{e.From, e.To} {
		if state != nil && state.Sky.Sampler.Sun != (scene.Vec3{}) {
			s.sources = append(s.sources, sun(box, state.Sky.Sampler.Sun, 0.02))
		}
	}
	return s
}

// hold reports whether an object is near, or looms large, or can cast a shadow on the box.
func (s *surroundings) hold(o *Object) bool {
	if o.Options.Untraced {
		return false
	}
	if gap := o.Bounds.Distance(s.box); gap <= s.margin || gap <= o.Bounds.Size().Len() {
		return true
	}
	return o.Options.CastShadows &&
		slices.ContainsFunc(s.sources, func(source scene.Box) bool { return between(&s.box, &source, &o.Bounds) })
}

func (s *surroundings) job(state *State, lights []scene.Light) *Job {
	// A coarse origin lets boxes that are close share their BVHs.
	const originStep = 32
	job := &Job{Settings: *state.Settings, Sky: state.Sky, Groups: state.Groups, Bounds: s.box}
	for axis, v := range s.box.Center() {
		job.Origin[axis] = math.Round(v/originStep) * originStep
	}
	key := NewDigest("surroundings").Numbers(job.Origin[:]...)
	for _, o := range state.Objects {
		if s.hold(o) {
			job.Members, key = append(job.Members, Member{o, Context}), key.Hashes(o.Look)
		}
	}
	for _, group := range job.Groups {
		key = key.Text(group)
	}
	job.Keys.Geometry = key.Sum()
	for _, l := range lights {
		lamp := state.named(l)
		if l.Channel > 0 {
			l.Range = lamp.reach
		}
		if l.Type == scene.Directional || lamp.place().Distance(s.box) <= s.margin ||
			slices.Contains(s.sources, lamp.place()) {
			job.Lights = append(job.Lights, l)
		}
	}
	return job
}
