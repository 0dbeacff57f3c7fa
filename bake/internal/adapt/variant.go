package adapt

import (
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/internal/base/pool"
)

// Instances share a design, and so a mesh, unless one of its own saves more than a copy of the mesh costs.
const (
	copyTexelsPerTriangle = 0.2
	copyTexels            = 32
	// An instance is tried with this many of the designs so far, so that time follows the number of instances.
	maxTried = 12
)

// variant is the instances that share one design.
type variant struct {
	pricing
	objects  []int
	sides    [][2]*sidePlan // by chart; a back may be nil
	authored bool           // whether they keep their authored layout, and so have no plans
	budget   float32        // the texels of one's plain layout
}

// sidePlan is a side's cuts, with the losses of all the variant's instances.
type sidePlan struct {
	*grid
	cuts     []atlas.Cut
	grids    [2]alignment
	pieces   []region
	details  []float32
	mismatch float32
}

// findVariants cuts the group's instances, and finds those that can share a design.
func (g *group) findVariants(t *pool.Task, objects []Object, prices pricing) {
	own := make([]*variant, len(g.objects))
	t.For(len(own), 1, func(t *pool.Task, i, _ int) {
		own[i] = newVariant(t, prices, g.objects[i], g.losses[i], objects[g.objects[i]].Layout.Authored)
	})
	g.variants = nil
	for i := 0; i < len(own) && t.Err() == nil; i++ {
		g.add(own[i], g.losses[i])
	}
}

// newVariant returns the variant of one object.
func newVariant(t *pool.Task, prices pricing, object int, losses []sideLoss, authored bool) *variant {
	v := &variant{pricing: prices, objects: []int{object}, sides: make([][2]*sidePlan, losses[len(losses)-1].chart+1)}
	plain := make([]float32, len(v.sides)) // the texels of each chart
	eachSide(t, losses, func(t *pool.Task, s *sideLoss) {
		if !s.back && s.Host == s.chart {
			plain[s.chart] = v.texels(new(s.whole.options(s.grid)), [2]int8{})
		}
		cuts, pieces := s.cutSide(t, prices)
		v.sides[s.chart][s.side()] = s.plan(t, cuts, pieces)
	})
	needsCuts := func(s sideLoss) bool {
		return s.back || slices.ContainsFunc(s.barriers, func(b barrier) bool { return b.partition && b.leak(0) > 0 })
	}
	if authored && !slices.ContainsFunc(losses, needsCuts) {
		return &variant{pricing: prices, objects: v.objects, authored: true}
	}
	for _, texels := range plain {
		v.budget += texels
	}
	return v
}

func (s *sideLoss) side() int { return (&atlas.Side{Back: s.back}).Index() }

// leavesOf returns the leaf of a tree of cuts that each sample is in.
func (s *sideLoss) leavesOf(t *pool.Task, cuts []atlas.Cut) []int32 {
	leafOf := make([]int32, len(s.samples))
	if len(cuts) == 0 {
		return leafOf
	}
	t.For(len(leafOf), cellsInTile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			leafOf[i] = atlas.Leaf(cuts, 0, s.place(&s.samples[i]))
		}
	})
	return leafOf
}

// plan returns the side's losses under some cuts.
func (s *sideLoss) plan(t *pool.Task, cuts []atlas.Cut, pieces int) *sidePlan {
	p := &sidePlan{s.grid, cuts, s.grids, make([]region, pieces), slices.Clone(s.details), s.mismatch}
	if len(cuts) == 0 {
		p.pieces[0] = s.whole
		return p
	}
	leafOf := s.leavesOf(t, cuts)
	piece := func(sample int32) *region { return &p.pieces[leafOf[sample]] }
	for i := range s.samples {
		piece(int32(i)).addSample(&s.samples[i], &s.blur[i])
	}
	for i := range s.barriers {
		if b := &s.barriers[i]; piece(b.ends[0]) == piece(b.ends[1]) {
			piece(b.ends[0]).addBarrier(b)
		}
	}
	return p
}

// add puts an object in the variant that suits it best, or keeps its own.
func (g *group) add(own *variant, losses []sideLoss) {
	if len(g.variants) == 0 {
		g.variants = append(g.variants, own)
		return
	}
	least := own.regret(own, losses) + own.price*(copyTexels+copyTexelsPerTriangle*float32(len(g.lattice.chartOf)))
	var best *variant
	for i, v := range g.variants {
		if v.authored != own.authored || i >= maxTried/2 && i < len(g.variants)-maxTried/2 {
			continue
		}
		if sum := v.regret(own, losses); sum < least {
			best, least = v, sum
		}
	}
	if best == nil {
		g.variants = append(g.variants, own)
		return
	}
	best.objects = append(best.objects, own.objects...)
	for i := 0; i < len(losses) && !own.authored; i++ {
		s := &losses[i]
		if into := &best.sides[s.chart][s.side()]; *into == nil {
			*into = own.sides[s.chart][s.side()]
		} else {
			(*into).add(s.plan(nil, (*into).cuts, len((*into).pieces)))
		}
	}
}

func (p *sidePlan) add(o *sidePlan) {
	for i := range p.pieces {
		p.pieces[i].addLoss(&o.pieces[i])
	}
	for i := range p.details {
		p.details[i] += o.details[i]
	}
	p.mismatch += o.mismatch
}

// regret returns an object's loss + price under the variant's design as it stands.
func (v *variant) regret(own *variant, losses []sideLoss) (sum float32) {
	count := float32(len(v.objects))
	for chart, sides := range v.sides {
		for side, shared := range sides {
			wanted := own.sides[chart][side]
			switch {
			case shared == nil && wanted == nil:
			case shared == nil: // every instance would get this back
				choice, texels := v.choose(wanted, int32(chart), v.price)
				sum += wanted.loss(&choice, int32(chart)) + v.price*texels*(count+1)
			default:
				choice, texels := v.choose(shared, int32(chart), v.price*count)
				sum += v.price * texels
				if wanted != nil && len(shared.cuts)+len(wanted.cuts) > 0 && shared != wanted {
					wanted = losses[0].plan(nil, shared.cuts, len(shared.pieces))
				}
				if wanted != nil {
					sum += wanted.loss(&choice, int32(chart))
				}
			}
			if wanted != nil {
				losses = losses[1:]
			}
		}
	}
	return sum
}

// shares reports whether a choice leaves a chart on its host's texels.
func (p *sidePlan) shares(choice *atlas.Side, chart int32) bool {
	return p.Host != chart && !choice.Alone
}

func (p *sidePlan) loss(choice *atlas.Side, chart int32) (loss float32) {
	for i := range p.pieces {
		loss += new(p.pieces[i].options(p.grid)).lossAt(choice.Levels[i])
	}
	loss += p.grids[0].lossOf(choice.Grids[0]) + p.grids[1].lossOf(choice.Grids[1])
	for _, detail := range p.details {
		loss += detail
	}
	for _, d := range choice.Detached {
		loss -= p.details[d]
	}
	if p.shares(choice, chart) {
		loss += p.mismatch
	}
	return loss
}

// choose returns what is best for a side at a price, and the texels that it takes.
func (p pricing) choose(plan *sidePlan, chart int32, price float32) (side atlas.Side, texels float32) {
	side = atlas.Side{Chart: chart, Cuts: plan.cuts, Levels: make([][2]int8, len(plan.pieces))}
	side.Grids = [2]atlas.Grid{plan.grids[0].Grid, plan.grids[1].Grid}
	for i := range plan.pieces {
		o := plan.pieces[i].options(plan.grid)
		level, alone := p.best(&o, price)
		side.Alone = plan.Host != chart && (len(plan.cuts) > 0 || alone < o.lossAt([2]int8{})+plan.mismatch)
		if !plan.shares(&side, chart) {
			side.Levels[i] = level
			texels += p.texels(&o, level)
		}
	}
	for d, loss := range plan.details {
		if needed := p.detailTexels(&plan.Details[d]); loss > price*needed {
			side.Detached = append(side.Detached, int32(d))
			texels += needed
		}
	}
	return side, texels
}

// design returns the best at a price, and the texels that each instance then takes.
func (v *variant) design(t *pool.Task, price float32) (d *atlas.Design, texels float32) {
	type sideOf struct{ chart, side int32 }
	sides := make([]sideOf, 0, len(v.sides))
	for chart := range v.sides {
		for side, plan := range v.sides[chart] {
			if plan != nil {
				sides = append(sides, sideOf{int32(chart), int32(side)})
			}
		}
	}
	d = &atlas.Design{Sides: make([]atlas.Side, len(sides))}
	needed := make([]float32, len(sides))
	t.For(len(sides), 256, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			at := sides[i]
			d.Sides[i], needed[i] = v.choose(v.sides[at.chart][at.side], at.chart, price*float32(len(v.objects)))
			d.Sides[i].Back = at.side == 1
		}
	})
	for _, n := range needed {
		texels += n
	}
	return d, texels
}
