package unreal

// These are for the tests of whole exports, which import the package that imports this one.
type (
	Options = layout
	Page    = packedPage
	Probes  = packedProbes
)

const HQ, LQ = hq, lq
