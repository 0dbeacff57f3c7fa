package plan

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/light"
	"kiln/config"
	"kiln/scene"
)

// Role is the part that an object plays in a job.
type Role uint8

// The roles, each taking more part than the last.
const (
	Proxy   Role = iota + 1 // seen from far away, in place of something else
	Context                 // present in full
	Guard                   // also sampled, where it is close to the chunk's own
	Own                     // sampled and exported
)

// Member is an object in a job.
type Member struct {
	*Object
	Role Role
}

// Job is all that goes into one chunk's light.
type Job struct {
	ID string
	// Key is the same for two jobs exactly when their results are. Names are not part of it.
	Key  scene.Hash
	Keys Keys // of its stages
	// Export covers what is written out beside the light: names, extras and whole materials.
	Export     scene.Hash
	Neighbours []string // the chunks that it may have a seam or share probes with, sorted

	Bounds, Rings scene.Box // of its own objects, and of its context rings
	Origin        mgl64.Vec3
	Settings      config.Bake
	Members       []Member // in an order that names do not change
	Duplicates    []Duplicate
	Quads         []ProxyQuad
	Portals       []Portal
	Lights        []scene.Light
	Distant       light.Distant
	Cameras       []mgl64.Vec3 // those that may make one of its meshes a room
	Sky           *Sky
	Skies         []*Sky   // as in Space
	Groups        []string // the world's light groups, scene.BaseGroup first; nil if it has none
	Probes        ProbePlan
}

// Exported returns the objects that the chunk exports: Own, and then the duplicates.
func (j *Job) Exported() []*Object {
	objects := j.Own()
	for _, d := range j.Duplicates {
		objects = append(objects, d.Object)
	}
	return objects
}

// Own returns the chunk's own objects that are traced.
func (j *Job) Own() (own []*Object) {
	for _, m := range j.Members {
		if m.Role == Own {
			own = append(own, m.Object)
		}
	}
	return own
}

// Triangles returns how many triangles take part.
func (j *Job) Triangles() int {
	count := 2 * (len(j.Quads) + len(j.Portals))
	for _, m := range j.Members {
		count += m.Triangles
	}
	return count
}

// Texels returns about how many texels are sampled.
func (j *Job) Texels() int {
	total := 0.0
	for _, m := range j.Members {
		total += j.sampledShare(m) * m.Texels()
	}
	return int(total)
}

// sampledShare returns about how much of a member has texels in the job.
func (j *Job) sampledShare(m Member) float64 {
	if !m.Sampled() {
		return 0
	}
	share := 1.0
	if m.Role == Guard {
		band := j.Bounds.Grow(j.Settings.Chunks.GuardBand)
		for axis, size := range m.Bounds.Size() {
			if size > 0 {
				share *= max(min(m.Bounds.Max[axis], band.Max[axis])-max(m.Bounds.Min[axis], band.Min[axis]), 0) / size
			}
		}
	}
	return share
}

// maps returns how many maps the job has beside colour.
func (j *Job) maps() int {
	count, wanted := len(j.Groups), &j.Settings.Maps
	masked := slices.ContainsFunc(j.Lights, func(l scene.Light) bool { return l.Channel > 0 })
	sh := wanted.SH // which takes three
	for _, has := range []bool{wanted.Direction, sh, sh, sh, wanted.AO, wanted.SkyOcclusion, masked} {
		if has {
			count++
		}
	}
	return count
}
