// Package adapt fits each object's charts to its surroundings. It gives texels to the backs that can be seen, cuts
// charts along thin walls, and moves texels from where light is flat to where it changes.
//
// It works from a pilot render: a few rays from two points a texel each way, under lights of unit strength. From that
// it predicts the error of each choice, and minimises error + price × texels, with the price set so that the chunk
// takes no more texels than its plain layouts would (Sander, Gortler, Snyder and Hoppe, "Signal-Specialized
// Parametrization", 2002; Shoham and Gersho, "Efficient Bit Allocation for an Arbitrary Set of Quantizers", 1988).
package adapt

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Prices of a texel, in the units of loss.
const (
	usualPrice  = 0.02  // the first guess
	minPrice    = 0.001 // no texel is spent on less
	minCutPrice = 0.004 // triangles are not spent as freely as texels
	// At a higher price, shadow edges would get fewer texels than were asked for. A chunk whose backs and cuts need
	// more than its flat parts can spare goes over its budget instead.
	maxPrice = 0.128
)

// Object is one of a chunk's own lightmapped objects.
type Object struct {
	Instance  *surface.Instance
	Layout    *atlas.Layout // its plain one, which instances share
	Density   float64       // the texels in a metre that were asked for
	TexelSize float32       // metres, at the layout's FlatDensity
}

// Input is what the stage reads.
type Input struct {
	World      *surface.World
	Origin     mgl64.Vec3 // of World
	Objects    []Object
	Neighbours []Object      // of other chunks, which these may meet in a seam
	Lights     []scene.Light // around the world's origin; their colour and strength are not read
	// Occupants are the bounds of the objects and cameras that can make a closed mesh a room.
	Occupants []boxtree.Box
	Sky       bool // whether there is one that shines
	Scenarios int  // each of which may have a sun
	Gap       int  // texels between two charts
	MaxSize   int
	// Fits reports whether an object's layout for a design fits a page. Many threads call it.
	Fits func(t *pool.Task, object int, design *atlas.Design) bool
}

// Designs returns one for each object, or nil if its plain layout is to stay. Objects may share one.
func Designs(t *pool.Task, in *Input) []*atlas.Design {
	groups := groupByLayout(in.Objects)
	p := newPilot(t, in)
	t.For(len(groups), 1, func(t *pool.Task, i, _ int) {
		g := groups[i]
		g.lattice = newLattice(t, in.Objects[g.objects[0]].Layout.Flat)
		g.backs = make([][]bool, len(g.objects))
		t.For(len(g.objects), 1, func(t *pool.Task, i, _ int) {
			g.backs[i] = p.findBacks(t, &in.Objects[g.objects[i]], g.lattice)
		})
	})
	if t.Err() != nil {
		return nil
	}
	for _, g := range groups {
		for i, object := range g.objects {
			markBacks(in.World, &in.Objects[object], g.backs[i])
		}
	}
	t.For(len(groups), 1, func(t *pool.Task, i, _ int) {
		g := groups[i]
		g.losses = make([][]sideLoss, len(g.objects))
		t.For(len(g.objects), 1, func(t *pool.Task, i, _ int) {
			g.losses[i] = p.observe(t, &in.Objects[g.objects[i]], g.lattice, g.backs[i])
		})
	})

	// What is worth cutting depends on the price, and the price on the cuts, so there are two rounds.
	designs, prices := make([]*atlas.Design, len(in.Objects)), pricing{gap: float32(1 + in.Gap), price: usualPrice}
	var variants []*variant
	var price float32
	for round := 0; round < 2 && t.Err() == nil; round++ {
		t.For(len(groups), 1, func(t *pool.Task, i, _ int) { groups[i].findVariants(t, in.Objects, prices) })
		variants = nil
		for _, g := range groups {
			variants = append(variants, g.variants...)
		}
		price = findPrice(t, variants)
		if prices.price/price < 1.3 && price/prices.price < 1.3 {
			break
		}
		prices.price = max(sqrt(price*sqrt(price*prices.price)), minCutPrice)
	}
	t.For(len(variants), 1, func(t *pool.Task, i, _ int) {
		design := variants[i].fittingDesign(t, in, price)
		for _, object := range variants[i].objects {
			designs[object] = design
		}
	})
	return designs
}

// group is the instances of one layout.
type group struct {
	objects  []int
	lattice  *lattice
	backs    [][]bool     // by instance and chart; nil for an instance that has none
	losses   [][]sideLoss // by instance
	variants []*variant
}

func groupByLayout(objects []Object) (groups []*group) {
	type kind struct {
		layout      *atlas.Layout
		doubleSided string
	}
	known := map[kind]*group{}
	for i, o := range objects {
		if o.Layout.Flat == nil {
			continue
		}
		key := kind{o.Layout, fmt.Sprint(o.doubleSided())}
		if known[key] == nil {
			known[key] = &group{}
			groups = append(groups, known[key])
		}
		known[key].objects = append(known[key].objects, i)
	}
	// A job's own order goes by materials too, and so by the strength of emitters.
	for _, g := range groups {
		slices.SortStableFunc(g.objects, func(a, b int) int {
			return slices.Compare(objects[a].Instance.Transform[:], objects[b].Instance.Transform[:])
		})
	}
	return groups
}

// findPrice returns the least price at which the variants keep to the budget. Prices go in steps, so that a small edit
// seldom changes the layouts of other objects.
func findPrice(t *pool.Task, variants []*variant) float32 {
	const stepsInOctave = 8
	priceAt := func(step int) float32 { return float32(minPrice * math.Exp2(float64(step)/stepsInOctave)) }
	const overdraft = 1.03 // for the backs and cuts that plain layouts lack
	budget, each := 0.0, make([]float32, len(variants))
	for _, v := range variants {
		budget += float64(len(v.objects)) * float64(v.budget)
	}
	low, high := 0, int(math.Round(stepsInOctave*math.Log2(maxPrice/minPrice)))
	for low < high {
		middle, texels := (low+high)/2, 0.0
		t.For(len(variants), 1, func(t *pool.Task, i, _ int) { _, each[i] = variants[i].design(t, priceAt(middle)) })
		for i, v := range variants {
			texels += float64(len(v.objects)) * float64(each[i])
		}
		if texels > max(budget*overdraft, atlas.MinBudget) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return priceAt(low)
}

// fittingDesign returns the design for a price, or for a higher one if that is too large for a page.
func (v *variant) fittingDesign(t *pool.Task, in *Input, price float32) *atlas.Design {
	const tries, fullPage = 12, 0.9
	const backGap = 2e-4 // metres
	for range tries {
		design, texels := v.design(t, price)
		if t.Err() != nil || isPlain(design) {
			return nil
		}
		first := &in.Objects[v.objects[0]]
		design.DoubleSided, design.BackGap = first.doubleSided(), backGap/first.TexelSize
		if texels < fullPage*float32(in.MaxSize*in.MaxSize) && in.Fits(t, v.objects[0], design) {
			return design
		}
		price *= 2.5
	}
	return nil
}

func isPlain(d *atlas.Design) bool {
	for _, s := range d.Sides {
		if s.Back || s.Alone || len(s.Cuts)+len(s.Detached) > 0 || s.Levels[0] != [2]int8{} ||
			s.Grids != [2]atlas.Grid{} {
			return false
		}
	}
	return true
}
