// Package plan cuts a world into jobs. It decides which chunk owns each object, what each chunk
// must see of the others, and names each job by a hash of all that can change its result.
package plan

// Denoiser chooses what removes noise.
type Denoiser string

// The denoisers.
const (
	NoDenoiser      Denoiser = "off"
	BuiltinDenoiser Denoiser = "builtin"
	OIDN            Denoiser = "oidn"
)

// Settings are the parts of kiln.toml that a bake depends on.
type Settings struct {
	Scale float64 // metres per file unit, already in the objects' transforms

	ChunkSize   float64
	Rings       int
	GuardBand   float64
	ByFile      bool
	FarField    bool
	LightCutoff float64

	TexelsPerMeter float64
	PageSize       int
	Padding        int
	MipLevel       int
	Stitch         bool

	Samples   int
	Bounces   int
	Denoise   Denoiser
	Noise     float64 // the relative error at which a texel may stop short of its samples, or 0
	PathTrace bool    // whether to use the plain path tracer

	Maps   Maps
	Probes Probes
}

// Maps chooses what is baked beside colour. Shadowmasks and light groups follow from the lights.
type Maps struct {
	Direction    bool
	AODistance   float64 // metres; 0 is no AO
	SkyOcclusion bool
	// ShadowRange, if above zero, makes the shadowmask a distance field that reaches this many texels.
	ShadowRange float64
}

// Probes chooses the probes. A spacing or size of 0 turns that kind off.
type Probes struct {
	Spacing        float64 // metres between the light probes that Kiln places
	Height         float64 // metres above a floor that it places them up to
	Dering         bool
	VolumeSpacing  float64
	PerChunk       bool // one reflection probe in each chunk that has none placed by hand
	ReflectionSize int  // texels along a face of a reflection probe
}

// Revision is part of every hash. Raise it with any change to Kiln that changes what a job gives,
// so that older results are not taken for current ones.
const Revision = 4

// tracing adds the settings that matter once a job's objects and lights have been chosen.
func (d Digest) tracing(s *Settings) Digest {
	return d.Ints(Revision, s.PageSize, s.Padding, s.MipLevel, s.Samples, s.Bounces).Text(string(s.Denoise)).
		Flags(s.PathTrace, s.Maps.Direction, s.Maps.SkyOcclusion).Numbers(s.Noise, s.Maps.AODistance, s.Maps.ShadowRange)
}
