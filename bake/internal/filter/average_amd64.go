package filter

import "kiln/bake/internal/trace"

// average is averagePortable, to the last bit. It trusts the links: see Links.Fit.
//
//go:noescape
func average(into, values trace.Plane, nodes []node, first int)
