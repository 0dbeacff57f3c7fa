package seam

import (
	"cmp"
	"math"
	"slices"

	"kiln/internal/base/pool"
	"kiln/internal/base/radix"
	"kiln/scene"
	"kiln/scene/quality"
)

const (
	// Beyond the few worst, a seam is listed only if its error reaches this.
	alwaysListed, worthListing = 3, 0.0025
	profileSteps               = 17
	profileTexels              = 8 // the length of a profile, where its joint is as long
)

// tally collects the errors of one kind of seam.
type tally struct {
	kind                  quality.SeamKind
	raw, shipped          []weighted
	direction, shadowmask []weighted
	worst                 map[[2]quality.Object]peak
}

// weighted is an error and the length that has it. Neither is negative, so the worst sort first.
type weighted uint64

func weigh(value, length float32) weighted {
	return weighted(^math.Float32bits(value))<<32 | weighted(math.Float32bits(length))
}

func (w weighted) value() float64  { return float64(math.Float32frombits(^uint32(w >> 32))) }
func (w weighted) length() float64 { return float64(math.Float32frombits(uint32(w))) }

// peak is the worst point between two objects.
type peak struct {
	joint           joint
	t, raw, shipped float32
}

// MeasureWithin sets the figures of the seams inside one chunk.
func (js *Joints) MeasureWithin(t *pool.Task, into *quality.Seams) {
	joints, charts := tally{kind: quality.ObjectJoint}, tally{kind: quality.ChartEdge}
	tiles := make([]struct{ joints, charts tally }, (len(js.joints)+jointsInTile-1)/jointsInTile)
	t.For(len(js.joints), jointsInTile, func(_ *pool.Task, from, to int) {
		tile := &tiles[from/jointsInTile]
		for _, j := range js.joints[from:to] {
			switch a, b := &j.sides[0], &j.sides[1]; {
			case a.set != js.own || b.set != js.own:
			case a.edge.Object == b.edge.Object:
				tile.charts.add(j)
			default:
				tile.joints.add(j)
			}
		}
	})
	for i := range tiles {
		joints.merge(&tiles[i].joints)
		charts.merge(&tiles[i].charts)
	}
	into.Joint, into.Chart = joints.report(t, into), charts.report(t, into)
	into.Direction.Joint, _ = spread(joints.direction)
	into.Shadowmask.Joint, _ = spread(joints.shadowmask)
}

// MeasureBorder sets the figures of the seams between a chunk and its neighbours.
func MeasureBorder(own *EdgeSet, neighbours []*EdgeSet, into *quality.Seams) {
	border := tally{kind: quality.ChunkBorder}
	for _, neighbour := range neighbours {
		for _, j := range findJoints(nil, []*EdgeSet{own, neighbour}, false) {
			if j.sides[0].set != own {
				j.sides[0], j.sides[1] = j.sides[1], j.sides[0]
			}
			border.add(j)
		}
	}
	into.Border = border.report(nil, into)
	into.Direction.Border, _ = spread(border.direction)
	into.Shadowmask.Border, _ = spread(border.shadowmask)
}

func (s *side) object() quality.Object { return s.set.Objects[s.edge.Object] }

func compareObjects(a, b quality.Object) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
}

func (y *tally) add(j joint) {
	first, second := j.sides[0].set.color(), j.sides[1].set.color()
	floor := (first.Floor + second.Floor) / 2
	for _, kind := range append(scene.SHMaps[:], scene.DirectionMap) {
		y.direction = j.appendErrors(y.direction, kind)
	}
	y.shadowmask = j.appendErrors(j.appendErrors(y.shadowmask, scene.ShadowmaskMap), scene.ShadowDistanceMap)
	length := j.length / float32(j.points())
	worst := peak{joint: j, shipped: -1}
	j.each(func(t float32, a, b taps) {
		raw := relativeError(a.read(first.Raw), b.read(second.Raw), floor)
		shipped := relativeError(a.read(first.Shipped), b.read(second.Shipped), floor)
		y.raw, y.shipped = append(y.raw, weigh(raw, length)), append(y.shipped, weigh(shipped, length))
		if shipped > worst.shipped {
			worst.t, worst.raw, worst.shipped = t, raw, shipped
		}
	})
	pair := [2]quality.Object{j.sides[0].object(), j.sides[1].object()}
	slices.SortFunc(pair[:], compareObjects)
	if worst.shipped >= 0 {
		y.note(pair, worst)
	}
}

// note keeps the first of the worst points between two objects.
func (y *tally) note(pair [2]quality.Object, p peak) {
	if before, ok := y.worst[pair]; !ok || p.shipped > before.shipped {
		if y.worst == nil {
			y.worst = map[[2]quality.Object]peak{}
		}
		y.worst[pair] = p
	}
}

// merge adds a tally of later joints.
func (y *tally) merge(o *tally) {
	y.raw, y.shipped = append(y.raw, o.raw...), append(y.shipped, o.shipped...)
	y.direction, y.shadowmask = append(y.direction, o.direction...), append(y.shadowmask, o.shadowmask...)
	for pair, p := range o.worst {
		y.note(pair, p)
	}
}

// appendErrors appends the shipped errors of a four-channel map along the joint, if both sides have it.
func (j *joint) appendErrors(errors []weighted, kind scene.MapKind) []weighted {
	var colors, alphas [2]*Layer
	for i, s := range j.sides {
		colors[i], alphas[i] = s.set.like(&Layer{Kind: kind}), s.set.like(&Layer{Kind: kind, Alpha: true})
		if colors[i] == nil || alphas[i] == nil {
			return errors
		}
	}
	j.each(func(_ float32, a, b taps) {
		errors = append(errors, weigh(max(
			relativeError(a.read(colors[0].Shipped), b.read(colors[1].Shipped), 1),
			relativeError(a.read(alphas[0].Shipped), b.read(alphas[1].Shipped), 1),
		), j.length/float32(j.points())))
	})
	return errors
}

// report returns the tally's figures, and puts its worst seams in place of the listed ones of its kind.
func (y *tally) report(t *pool.Task, into *quality.Seams) quality.SeamErrors {
	worstFirst := func(a, b quality.Seam) int {
		return cmp.Or(cmp.Compare(b.Shipped, a.Shipped), cmp.Compare(a.Kind, b.Kind),
			compareObjects(a.Sides[0].Object, b.Sides[0].Object), compareObjects(a.Sides[1].Object, b.Sides[1].Object))
	}
	var listed []quality.Seam
	for _, p := range y.worst {
		listed = append(listed, p.describe(y.kind))
	}
	slices.SortFunc(listed, worstFirst)
	count := min(len(listed), quality.MaxListed)
	for count > alwaysListed && listed[count-1].Shipped < worthListing {
		count--
	}
	others := slices.DeleteFunc(slices.Clone(into.Worst), func(s quality.Seam) bool { return s.Kind == y.kind })
	into.Worst = slices.SortedFunc(slices.Values(append(others, listed[:count]...)), worstFirst)

	errors := quality.SeamErrors{}
	t.Do(func(*pool.Task) { errors.Raw, errors.Length = spread(y.raw) },
		func(*pool.Task) { errors.Shipped, _ = spread(y.shipped) })
	return errors
}

func spread(errors []weighted) (s quality.Spread, length float64) {
	if len(errors) == 0 {
		return s, 0
	}
	radix.Sort(errors)
	for _, e := range errors {
		length += e.length()
		s.Mean += e.value() * e.length()
	}
	s.Mean, s.Worst = s.Mean/length, errors[0].value()
	above := 0.0
	for _, e := range errors {
		above += e.length()
		if above > length/100 {
			s.P99 = e.value()
			break
		}
	}
	return s, length
}

func (p *peak) describe(kind quality.SeamKind) quality.Seam {
	j := &p.joint
	own := &j.sides[0]
	reach := profileTexels * max(own.edge.Size, j.sides[1].edge.Size) / j.length
	from := max(min(p.t-reach/2, 1-reach), 0)
	to := min(from+reach, 1)
	world := func(t float32) [3]float64 { return own.edge.position(own.at(t)).Wide().Add(own.set.Origin) }
	seam := quality.Seam{
		Kind: kind, Position: world(p.t), Normal: own.edge.normal(own.at(p.t)).Wide(), From: world(from), To: world(to),
		Raw: float64(p.raw), Shipped: float64(p.shipped),
	}
	channels := func(c scene.RGB) [3]float32 { return [3]float32{c.R, c.G, c.B} }
	for i := range j.sides {
		s := &j.sides[i]
		at := s.edge.texel(s.at(p.t))
		described := quality.SeamSide{
			Object: s.object(), Chunk: s.set.Chunk, Page: int(s.edge.Page),
			Texel: [2]float32{at.X, at.Y}, TexelSize: float64(s.edge.Size),
		}
		for step := range profileSteps {
			read := s.set.taps(s.edge, s.at(from+(to-from)*float32(step)/(profileSteps-1)))
			described.Raw = append(described.Raw, channels(read.read(s.set.color().Raw)))
			described.Shipped = append(described.Shipped, channels(read.read(s.set.color().Shipped)))
		}
		seam.Sides[i] = described
	}
	return seam
}

// Border returns the chunk's own edges that join a neighbour's.
func (js *Joints) Border() []Edge {
	meets := make([]bool, len(js.own.Edges))
	for i := range js.joints {
		sides := &js.joints[i].sides
		for k := range sides {
			if sides[k].set == js.own && sides[1-k].set != js.own {
				meets[sides[k].index] = true
			}
		}
	}
	var edges []Edge
	for i, edge := range js.own.Edges {
		if meets[i] {
			edges = append(edges, edge)
		}
	}
	return edges
}
