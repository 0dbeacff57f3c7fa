package scene

// Receive says where an object takes its light from.
type Receive uint8

// The ways an object can be lit.
const (
	ReceiveLightmap Receive = iota
	ReceiveProbes           // no lightmap; the engine lights it from probes
	ReceiveNothing
	ReceiveVertices // no lightmap; light is baked at each vertex
)

// UV2 says what to do with a mesh's own second UV set.
type UV2 uint8

// The choices for authored lightmap layouts.
const (
	UV2Auto     UV2 = iota // use it if it is a valid layout, else unwrap
	UV2Keep                // use it, and fail if it is not valid
	UV2Generate            // always unwrap
)

// Options are the per-object controls.
type Options struct {
	LightmapScale float64 // multiplies the texel density
	Receive       Receive
	UV2           UV2
	CastShadows   bool
	Bounce        bool    // whether it reflects light onto others
	AlbedoBoost   float32 // albedo becomes albedo^(1/boost)
	EmissionScale float32
	LightGroup    string // of its emission, if any
	Off           bool   // its emission is turned off; loading then sets EmissionScale to 0
	// EmissionShares is the share of EmissionScale that it has in each scenario. All are zero if there are none.
	EmissionShares [MaxScenarios]float32

	// Literal objects had cast_shadows = true written for them, so they are never taken for a bulb, a sky, an outline
	// or a collider.
	Literal      bool
	ReceiveGiven bool // whether Receive was written
	Untraced     bool // it is exported with a chunk, and takes no part in any job

	// Objects of one LODGroup in one file are versions of one thing. Each level is lit as if the
	// others were absent, and the rest of the world sees level 0.
	LODGroup string
	LODLevel int

	Chunk     string // the chunk that owns it, if pinned
	KeepWhole bool   // lower its density rather than share it out among chunks
	ProxyFor  string // the name or ID of the object in the same file that it stands in for, far away
}

// EmissionScaleIn returns EmissionScale as one scenario has it.
func (o *Options) EmissionScaleIn(scenario int) float32 {
	if o.EmissionShares == [MaxScenarios]float32{} {
		return o.EmissionScale
	}
	return o.EmissionScale * o.EmissionShares[scenario]
}

// DefaultOptions returns the options of an object that nothing is said about.
func DefaultOptions() Options {
	return Options{LightmapScale: 1, CastShadows: true, Bounce: true, AlbedoBoost: 1, EmissionScale: 1}
}
