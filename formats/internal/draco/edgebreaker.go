package draco

// Each of Edgebreaker's symbols adds a face to the edge of what has been decoded.
const (
	symbolC = iota // closes the fan of a vertex
	symbolS        // joins two pieces
	symbolL        // adds a vertex
	symbolR        // adds a vertex
	symbolE        // starts a piece
)

// A split says that an edge of one face is where a later S joins a piece to itself. Both are numbered as decoded.
type split struct {
	source, join int
	right        bool
}

// edgebreaker builds a corner table from symbols.
type edgebreaker struct {
	*cornerTable
	active   []int32 // a stack: for each piece, the corner that faces the edge where it grows
	waiting  map[int]int32
	mergedTo []int32 // by vertex; itself unless S has merged it
	merged   []int32 // those vertices, in order
	valence  []int32
}

func (d *decoder) readEdgebreaker() {
	coding := d.byte()
	vertices, faces, attributes := d.varint(), d.faceCount(), d.byte()
	symbols, joins := d.varint(), d.varint()
	check(vertices <= 3*faces && symbols <= faces && faces <= symbols+symbols/3 && joins <= symbols)
	splits := d.readSplits(symbols)

	const standard, byValence = 0, 2
	var plain bitReader
	switch coding {
	case standard:
		plain.from = &reader{d.take(d.varint())}
		check(symbols <= 8*len(plain.from.rest))
	case byValence:
	default:
		unsupported("Edgebreaker coding", coding)
	}
	interior := d.flags()
	seams := make([]*flagReader, attributes)
	for i := range seams {
		seams[i] = d.flags()
	}
	room := vertices + joins
	e := &edgebreaker{
		cornerTable: &cornerTable{d.ints(3 * faces)[:0], d.ints(3 * faces)[:0], d.ints(room)[:0]},
		active:      d.ints(room / 3)[:0], waiting: map[int]int32{},
		mergedTo: d.ints(room)[:0], merged: d.ints(joins)[:0], valence: d.ints(room),
	}
	nextSymbol := func() int32 {
		if plain.bits(1) == 0 {
			return symbolC
		}
		return symbolS + plain.bits(2)
	}
	if coding == byValence {
		nextSymbol = e.valenceSymbols(d, symbols)
	}
	for face := range symbols {
		e.add(nextSymbol())
		for ; len(splits) > 0 && splits[len(splits)-1].source == face; splits = splits[:len(splits)-1] {
			s, corner := splits[len(splits)-1], previous(e.top())
			if s.right {
				corner = next(e.top())
			}
			e.waiting[s.join] = corner
		}
	}
	for len(e.active) > 0 {
		if corner := e.pop(); interior.next() {
			e.closePiece(corner)
		}
	}
	check(len(e.vertex) == 3*faces)
	d.finish(e, seams)
}

func (d *decoder) finish(e *edgebreaker, seams []*flagReader) {
	for c := range e.vertex {
		e.vertex[c] = e.vertexAt(int32(c))
	}
	e.verify()
	if len(seams) == 0 {
		e.compact()
	}
	d.corners = e.cornerTable
	for _, flags := range seams {
		d.seamed = append(d.seamed, d.cutAtSeams(flags))
	}
	d.assignPoints()
}

// readSplits returns the splits with the first to be met last.
func (d *decoder) readSplits(symbols int) []split {
	count := d.varint()
	check(count <= len(d.rest)/2)
	d.need(64 * count)
	splits, source := make([]split, count), 0
	for i := range splits {
		source += d.varint()
		join := source - d.varint()
		check(source < symbols && join >= 0)
		splits[i] = split{source: symbols - 1 - source, join: symbols - 1 - join} // the encoder goes the other way
	}
	sides := bitReader{from: &d.reader}
	for i := range splits {
		splits[i].right = sides.bits(1) == 1
	}
	return splits
}

// valenceSymbols reads symbols that are sorted into lists by the valence of the vertex at which each occurs.
func (e *edgebreaker) valenceSymbols(d *decoder, total int) func() int32 {
	const minValence, maxValence = 2, 7
	var lists [maxValence + 1][]int32
	for valence := minValence; valence <= maxValence; valence++ {
		count := d.varint()
		total -= count
		check(total >= 0)
		lists[valence] = d.symbols(count, 1)
	}
	return func() int32 {
		if len(e.active) == 0 {
			return symbolE
		}
		list := &lists[min(max(e.valence[e.vertexAt(next(e.top()))], minValence), maxValence)]
		check(len(*list) > 0)
		symbol := (*list)[len(*list)-1]
		*list = (*list)[:len(*list)-1]
		return symbol
	}
}

func (e *edgebreaker) top() int32 {
	check(len(e.active) > 0)
	return e.active[len(e.active)-1]
}

func (e *edgebreaker) pop() int32 {
	corner := e.top()
	e.active = e.active[:len(e.active)-1]
	return corner
}

func (e *edgebreaker) vertexAt(c int32) int32 {
	v := e.vertex[c]
	for e.mergedTo[v] != v {
		e.mergedTo[v] = e.mergedTo[e.mergedTo[v]]
		v = e.mergedTo[v]
	}
	return v
}

func (e *edgebreaker) newVertex(c int32) int32 {
	v := int32(len(e.leftmost))
	check(int(v) < len(e.valence))
	e.leftmost, e.mergedTo = append(e.leftmost, c), append(e.mergedTo, v)
	return v
}

// addFace appends a face, given the corners that lie across from its own. They decide its vertices, and those that
// they leave open are new.
func (e *edgebreaker) addFace(across [3]int32) {
	first := int32(len(e.vertex))
	var vertices [3]int32
	for i := range int32(3) {
		switch after, before := across[(i+1)%3], across[(i+2)%3]; {
		case before != none:
			vertices[i] = e.vertexAt(previous(before))
		case after != none:
			vertices[i] = e.vertexAt(next(after))
		default:
			vertices[i] = e.newVertex(first + i)
		}
	}
	e.vertex, e.opposite = append(e.vertex, vertices[:]...), append(e.opposite, across[:]...)
	for i, other := range across {
		if other != none {
			check(e.opposite[other] == none)
			e.opposite[other] = first + int32(i)
			continue
		}
		// An open edge is new, and starts the fan of one of its ends.
		from, to := vertices[(i+1)%3], vertices[(i+2)%3]
		e.valence[from]++
		e.valence[to]++
		e.leftmost[to] = previous(first + int32(i))
	}
}

// beside returns the corner that faces the open edge after the one that c faces.
func (e *edgebreaker) beside(c int32) int32 { return next(e.leftmost[e.vertexAt(next(c))]) }

func (e *edgebreaker) add(symbol int32) {
	tip := int32(len(e.vertex))
	across := [3]int32{none, none, none}
	switch symbol {
	case symbolC:
		across[1] = e.pop()
		across[2] = e.beside(across[1])
	case symbolL:
		across[1] = e.pop()
	case symbolR:
		across[2] = e.pop()
	case symbolS:
		across[1] = e.pop()
		if corner, ok := e.waiting[int(tip/3)]; ok {
			e.active = append(e.active, corner)
		}
		across[2] = e.pop()
		e.merge(e.vertexAt(next(across[1])), e.vertexAt(previous(across[2])))
	default:
		check(symbol == symbolE)
	}
	e.addFace(across)
	e.active = append(e.active, tip)
}

func (e *edgebreaker) merge(from, to int32) {
	check(from != to)
	e.mergedTo[from], e.merged = to, append(e.merged, from)
	e.valence[to] += e.valence[from]
	e.leftmost[to], e.leftmost[from] = e.leftmost[from], none
}

// closePiece fills the triangular hole that is left of a closed surface.
func (e *edgebreaker) closePiece(a int32) {
	b := e.beside(a)
	e.addFace([3]int32{a, b, e.beside(b)})
}

// compact moves the last vertices into the places of merged ones. Uncompressed attributes rely on the order.
func (e *edgebreaker) compact() {
	last := int32(len(e.leftmost) - 1)
	for _, gap := range e.merged {
		for e.leftmost[last] == none {
			last--
		}
		if last > gap {
			for c := range e.fan(e.leftmost[last]) {
				e.vertex[c] = gap
			}
			e.leftmost[gap], e.leftmost[last] = e.leftmost[last], none
		}
	}
}
