package build

import (
	"cmp"
	"fmt"
	"slices"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/plain"
	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// footprint is about how many bytes a chunk's tasks take.
type footprint struct {
	cost              plan.Cost
	textures, exports int64 // for decoding images, and for writing them beside the mesh
}

func (f footprint) tracing() int64    { return f.cost.Total() + f.textures }
func (f footprint) publishing() int64 { return f.cost.Total()/2 + f.exports }
func (f footprint) peak() int64       { return max(f.tracing(), f.publishing()) }

func estimateMemory(chunks []*chunk, store *assets.Store) {
	for _, c := range chunks {
		_, images := assets.OfJob(c.Job)
		textures, _ := store.Decoding(images)
		c.memory = footprint{c.Cost(), textures, store.Exporting(exportedImages(c.Job))}
	}
}

func exportedImages(job *plan.Job) []scene.Hash {
	return assets.Images((*scene.Material).Textures, assets.MaterialsOf(job.Exported())...)
}

// checkFit refuses a world in which the budget cannot hold one of the chunks that are to be traced. It
// names the largest, the setting that would help that most, and a budget that would do for them all.
func checkFit(m *machine.Machine, world *project.World, chunks []*chunk, cached func(*plan.Job) bool) error {
	large := slices.DeleteFunc(slices.Clone(chunks), func(c *chunk) bool {
		return c.memory.peak()+world.SkyBytes <= m.Budget.LargestJob || cached(c.Job)
	})
	if len(large) == 0 {
		return nil
	}
	c := slices.MaxFunc(large, func(a, b *chunk) int { return cmp.Compare(a.memory.peak(), b.memory.peak()) })
	need := c.memory.peak() + world.SkyBytes
	name := "chunk " + c.ID
	if len(large) > 1 {
		name += fmt.Sprintf(", the largest of %s that do not fit,", plain.Number(len(large)))
	}
	largest := slices.MaxFunc(partsOf(m.Assets, world, c), func(a, b part) int { return cmp.Compare(a.bytes, b.bytes) })
	return fmt.Errorf("%s needs about %s, more than a budget of %s leaves for one chunk: the largest part is %s, "+
		"so %s; or raise --memory to %dMiB",
		name, plain.Bytes(need), plain.Bytes(m.Budget.Total), largest.what, largest.remedy, machine.MiBFor(need))
}

// part is some of a chunk's memory, and how to lower it.
type part struct {
	bytes        int64
	what, remedy string
}

func partsOf(store *assets.Store, world *project.World, c *chunk) []part {
	cost := c.memory.cost
	divide := orDivide(c.Job)
	parts := []part{
		{cost.Texels, "texels", "lower [lightmap] texels_per_meter" + divide},
		{cost.GuardTexels, "its neighbours' texels", "lower [chunks] guard_band or [lightmap] texels_per_meter"},
		{cost.Maps, "maps and light groups", "turn off some of [maps], use fewer light groups, " +
			"or lower [lightmap] texels_per_meter"},
		{cost.Probes, "light probes", "raise [probes] spacing"},
		{cost.Volume, "the probe volume", "raise [probes] volume_spacing"},
		{cost.Reflections, "reflection probes", "lower [reflections] size"},
		{cost.Own, "its own triangles", `simplify its meshes, or set receive = "probes" for the densest` + divide},
		{cost.Adjacent, "the triangles of neighbours that reach into it", "simplify their meshes"},
		{cost.Rings, "the triangles of its context", "lower [chunks] context_rings"},
		{cost.Distant, "distant triangles that may shadow it",
			"give its lights a range, or set cast_shadows = false for small objects"},
		{world.SkyBytes, "the sky, " + world.SkyImage, project.SkyRemedy},
	}
	_, images := assets.OfJob(c.Job)
	textures := c.memory.textures
	if c.memory.publishing() > c.memory.tracing() {
		images, textures = exportedImages(c.Job), c.memory.exports
	}
	if len(images) > 0 {
		what := "textures, such as " + world.DescribeImage(store.Largest(images))
		parts = append(parts, part{textures, what, "scale them down"})
	}
	return parts
}

// orDivide returns advice on making a chunk smaller, unless that would leave most of it in one piece.
func orDivide(job *plan.Job) string {
	var whole, largest, pinned float64
	for _, o := range job.Own() {
		size := o.Texels() + float64(o.Triangles)
		whole += size
		largest = max(largest, size)
		if o.Options.Chunk != "" {
			pinned += size
		}
	}
	switch {
	case largest > whole/2 || baked.IsPrefab(job.ID):
		return ""
	case pinned > whole/2:
		return ", or pin fewer objects to it"
	case job.Settings.Chunks.By == config.ByWorld:
		return `, or set [chunks] by = "grid"`
	case job.Settings.Chunks.By == config.ByFile:
		return ", or split its file"
	default:
		return ", or lower [chunks] size"
	}
}
