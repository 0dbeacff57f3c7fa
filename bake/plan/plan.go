// Package plan cuts a world into jobs. It decides which chunk owns each object, what each chunk
// must see of the others, and names each job by a hash of all that can change its result.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"kiln/config"
	"kiln/scene"
)

// Limits on a world, far above what one machine bakes in a day. Past them, a setting is surely wrong.
const (
	maxChunks = 1 << 18
	maxTexels = 2e10
)

// Objects this close, in metres, may have a seam between them.
const touching = 0.05

type planner struct {
	*config.Bake
	settings settingHashes
	objects  []*Object
	owners   []string
	blocks   []*block
	large    []int // objects that have proxies
	emissive []int
	repeated map[scene.Hash]bool // the surfaces that several objects have
	lights   []namedLight
	cameras  []scene.Camera
	sky      *Sky
	skies    []*Sky
	groups   []string

	occluders *occluders
	portals   map[stretchOfSide][]Portal
}

type namedLight struct {
	scene.Light
	key    scene.Hash   // see hashSource
	reach  float32      // see Reach
	shares scene.Shares // rounded
}

// compareLights gives an order that no gain changes.
func compareLights(a, b namedLight) int {
	if order := compareHashes(a.key, b.key); order != 0 {
		return order
	}
	x, y := a.Color.Scale(a.Intensity), b.Color.Scale(b.Intensity)
	return cmp.Or(compareShares(a.shares, b.shares),
		cmp.Compare(x.R, y.R), cmp.Compare(x.G, y.G), cmp.Compare(x.B, y.B))
}

// Space is all that is lit together: a world, or a prefab in its surrounding.
type Space struct {
	Objects []*Object
	Lights  []scene.Light // they must have been through AssignChannels
	Markers []scene.Marker
	Cameras []scene.Camera
	Sky     *Sky
	Skies   []*Sky // one for each scenario, with Sky first; nil if the world names none
}

// Plan returns a job for each chunk of a world and of its prefabs, in order of their IDs. It changes nothing that it
// is given.
func Plan(ctx context.Context, states []*State) (jobs []*Job, err error) {
	for _, state := range states {
		more, err := planSpace(ctx, state.Settings, state.Space, state.Groups)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, more...)
	}
	slices.SortFunc(jobs, func(a, b *Job) int { return cmp.Compare(a.ID, b.ID) })
	return jobs, nil
}

func planSpace(ctx context.Context, s *config.Bake, space Space, groups []string) ([]*Job, error) {
	p := &planner{
		Bake: s, settings: hashSettings(s), cameras: space.Cameras, sky: space.Sky, skies: space.Skies, groups: groups,
	}
	// Sorting by content makes a job the same however its files order or name things.
	p.objects = slices.SortedFunc(slices.Values(space.Objects), func(a, b *Object) int {
		if order := compareHashes(a.Look, b.Look); order != 0 {
			return order
		}
		return cmp.Or(compareHashes(a.Key, b.Key), cmp.Compare(a.File, b.File),
			cmp.Compare(a.ID, b.ID), cmp.Compare(a.Name, b.Name))
	})
	for _, l := range space.Lights {
		if isBaked(&l) {
			reach := Reach(s, &l)
			// Lights that share a shadowmask channel must not overlap. One fades out, so that its end does not show.
			if l.Channel > 0 {
				l.Range = reach
			}
			p.lights = append(p.lights, namedLight{l, hashSource(l), reach, roundShares(l.Shares())})
		}
	}
	slices.SortFunc(p.lights, compareLights)
	untraced := p.takeUntraced()

	owned, err := p.assign()
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	p.repeated = repeatedSurfaces(p.objects)
	p.blocks, err = newQuadtree(ctx, p.objects, s.Chunks.Size)
	if err != nil {
		return nil, err
	}
	p.occluders, p.portals = newOccluders(p.objects), map[stretchOfSide][]Portal{}
	plans, err := p.planProbes(slices.Sorted(maps.Keys(owned)), owned, space.Markers)
	if err != nil {
		return nil, err
	}
	var jobs []*Job
	carried := p.carry(untraced, plans)
	for _, plan := range plans {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		job := p.job(plan, owned[plan.id], carried[plan.id])
		if err := job.checkLayers(); err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func isBaked(l *scene.Light) bool { return l.Color.Peak()*l.Intensity > 0 && l.Mode != scene.Realtime }

// Reach returns a light's range or, if it has none, the distance at which it is faint enough to be merged with others.
func Reach(s *config.Bake, l *scene.Light) float32 {
	const minReach = 30
	if l.Range > 0 || l.Type == scene.Directional || s.Chunks.LightCutoff == 0 {
		return l.Range
	}
	candela := l.Color.Peak() * l.Intensity * l.EmittingArea()
	return max(float32(math.Sqrt(float64(candela)/s.Chunks.LightCutoff)), minReach+l.Size.Len())
}

// assign gives each object its owner, and returns each chunk's objects.
func (p *planner) assign() (map[string][]int, error) {
	owned, spelling, texels := map[string][]int{}, map[string]string{}, 0.0
	for i, o := range p.objects {
		id := p.owner(o)
		p.owners, owned[id], texels = append(p.owners, id), append(owned[id], i), texels+o.Texels()
		if o.proxy != nil && o.Options.LODLevel == 0 {
			p.large = append(p.large, i)
		}
		if o.intensity > 0 && o.Options.LODLevel == 0 {
			p.emissive = append(p.emissive, i)
		}
	}
	delete(owned, nobody)
	for _, id := range slices.Sorted(maps.Keys(owned)) {
		if other, taken := spelling[strings.ToLower(id)]; taken {
			return nil, fmt.Errorf("chunks %q and %q would share a folder on Windows and macOS: rename one", other, id)
		}
		if deviceName.MatchString(id) {
			return nil, fmt.Errorf("chunk %q cannot have a folder on Windows, where that is a device's name: rename it",
				id)
		}
		spelling[strings.ToLower(id)] = id
	}
	if len(owned) > maxChunks {
		return nil, fmt.Errorf("the world has %d chunks, and the limit is %d: raise [chunks] size",
			len(owned), maxChunks)
	}
	if texels > maxTexels {
		return nil, fmt.Errorf("the world needs %.2g texels, and the limit is %.2g: "+
			"lower texels_per_meter, or set [scene] scale if the files are not in metres", texels, maxTexels)
	}
	return owned, nil
}

var (
	unsafeInID = regexp.MustCompile(`[^\pL\pN_-]+`)
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|(com|lpt)[0-9¹²³])$`)
)

func (p *planner) owner(o *Object) string {
	switch {
	case o.Options.Chunk != "":
		return o.Options.Chunk
	case p.Chunks.By == config.ByWorld:
		return "world"
	case p.Chunks.By == config.ByFile:
		return unsafeInID.ReplaceAllString(strings.TrimSuffix(o.File, path.Ext(o.File)), "-")
	default:
		home := cellOf(o.home, p.Chunks.Size)
		return fmt.Sprintf("%d_%d", home.x, home.z)
	}
}

// lightGroups returns scene.BaseGroup, then the other light groups in order. It returns nil if all the light is in one.
func lightGroups(spaces []Space) []string {
	named := map[string]bool{}
	for _, space := range spaces {
		for _, sky := range space.EachSky() {
			named[sky.Group] = true
		}
		for _, o := range space.Objects {
			if o.intensity > 0 {
				named[o.Options.LightGroup] = true
			}
		}
		for _, l := range space.Lights {
			if l.Mode != scene.Realtime {
				named[l.Group] = true
			}
		}
	}
	delete(named, "")
	delete(named, scene.BaseGroup)
	if len(named) == 0 {
		return nil
	}
	return append([]string{scene.BaseGroup}, slices.Sorted(maps.Keys(named))...)
}
