package plan

import (
	"kiln/config"
	"kiln/scene"
)

// Revision is part of every hash. Raise it with any change to Kiln that changes what a job gives,
// so that older results are not taken for current ones.
const Revision = 18

// Keys has a hash for each stage of a job. It covers the stages before it, and all else that the stage reads.
// Only Filter covers the gains of the layers.
type Keys struct{ Layout, Geometry, Texels, Light, Probes, Filter, Spots scene.Hash }

// settingHashes cover the settings that each stage reads.
type settingHashes [config.StageStitch + 1]scene.Hash

func hashSettings(s *config.Bake) (hashes settingHashes) {
	for stage := range hashes {
		hashes[stage] = s.Hash(config.Stage(stage))
	}
	return hashes
}

func stage(name string, inputs ...scene.Hash) Digest {
	return NewDigest(name).Ints(Revision).Hashes(inputs...)
}

// rehash sets the job's hashes, given those of its settings and its lights.
func (j *Job) rehash(settings settingHashes, lights []scene.Hash) {
	s, k := &j.Settings, &j.Keys
	layout := stage("packing", settings[config.StageLayout])
	geometry := stage("geometry").Numbers(j.Origin[:]...).Ints(len(j.Members), len(j.Quads), len(j.Portals))
	texels := stage("texels")
	for i, m := range j.Members {
		geometry = geometry.Ints(int(m.Role)).Hashes(m.Look).Flags(m.Sampled())
		switch {
		case m.Sampled() && m.Role == Own:
			layout = layout.Hashes(m.Form)
		case m.Sampled():
			layout, texels = layout.Hashes(m.Form), texels.Numbers(s.Chunks.GuardBand)
		case m.Role == Own && m.VertexLit():
			texels = texels.Hashes(m.Form).Ints(i)
		}
	}
	for _, q := range j.Quads {
		geometry = geometry.box(q.Box).color(q.Color.RGB).Singles(q.Color.A)
	}
	for _, p := range j.Portals {
		geometry = geometry.box(p.Box).color(p.Color.RGB).Flags(p.AtMax).Ints(int(p.Open))
	}
	for _, group := range j.Groups {
		geometry = geometry.Text(group)
	}
	for _, l := range j.LayoutLights() {
		layout = layout.Hashes(HashLight(&l))
	}
	for _, at := range j.Cameras {
		layout = layout.Numbers(at[:]...)
	}
	if j.Skies != nil {
		layout = layout.Ints(len(j.Skies))
	}
	k.Geometry = geometry.Sum()
	k.Layout = layout.Flags(j.SkyShines()).Hashes(k.Geometry).Sum()
	k.Texels = texels.Hashes(k.Layout).Sum()
	layers := j.layering()
	k.Light = stage("light", k.Texels, settings[config.StageLight]).sources(layers, lights).Sum()
	k.Spots = stage("spots", k.Light).Sum()
	filter := stage("filter", k.Light, settings[config.StageFilter])
	for scenario := range j.Scenarios() {
		filter = filter.gains(layers, scenario)
	}
	k.Filter = filter.Sum()
	k.Probes = stage("probes", k.Light, settings[config.StageProbes]).probes(&j.Probes).Sum()
	j.Key = stage("job", k.Filter, k.Probes).Sum()

	export := NewDigest("export").Text(j.ID).Hashes(settings[config.StageStitch]).exportedProbes(&j.Probes)
	for _, o := range j.Own() {
		export = export.exported(o)
	}
	for _, d := range j.Duplicates {
		export = export.Hashes(d.Key, d.Of.Key).exported(d.Object)
	}
	j.Export = export.Sum()
}
