package draco

import "math"

// The ways to predict a value from earlier ones, and to add its correction.
const (
	noPrediction       = -2
	fromPrevious       = 0
	fromParallelogram  = 1
	fromParallelograms = 4
	fromTriangleShape  = 5 // for UVs
	fromFaceNormals    = 6

	wrapTransform       = 1
	octahedronTransform = 3
)

// prediction turns an attribute's corrections into its values, in place and in order.
type prediction struct {
	*decoder
	*traversal // nil without Edgebreaker
	data       []int32
	width      int
}

// A predictor replaces guess, which holds the previous value, if it can do better for value i.
type predictor func(i int32, guess []int32)

func (p *prediction) row(i int32) []int32 { return p.data[int(i)*p.width:][:p.width] }

func (p *prediction) run(predict predictor, correct func(guess, row []int32)) {
	guess := make([]int32, p.width)
	for i := range int32(len(p.data) / p.width) {
		if predict != nil {
			predict(i, guess)
		}
		correct(guess, p.row(i))
		copy(guess, p.row(i))
	}
}

func (p *prediction) undoWrapped(method int) {
	var predict predictor
	switch {
	case method == fromPrevious || p.traversal == nil:
	case method == fromParallelogram:
		predict = func(i int32, guess []int32) { p.parallelogram(i, p.traversal.corners[i], guess) }
	case method == fromParallelograms:
		predict = p.parallelograms()
	case method == fromTriangleShape:
		predict = p.triangleShape()
	default:
		unsupported("prediction method", method)
	}
	low, high := int32(p.fixed(4)), int32(p.fixed(4))
	check(low <= high)
	p.run(predict, func(guess, row []int32) {
		for k := range row {
			row[k] += min(max(guess[k], low), high)
			if row[k] > high {
				row[k] -= high - low + 1
			} else if row[k] < low {
				row[k] += high - low + 1
			}
		}
	})
}

// parallelogram completes the face across from c, if all its values come before value i.
func (p *prediction) parallelogram(i, c int32, guess []int32) bool {
	far := p.opposite[c]
	if far == none {
		return false
	}
	tip, a, b := p.valueAt(far), p.valueAt(next(far)), p.valueAt(previous(far))
	if max(tip, a, b) >= i {
		return false
	}
	for k := range guess {
		guess[k] = p.row(a)[k] + p.row(b)[k] - p.row(tip)[k]
	}
	return true
}

// parallelograms averages up to four of them, except those that are flagged as creases.
func (p *prediction) parallelograms() predictor {
	const maxFound = 4
	var creases [maxFound]*flagReader // by how many are found
	var guesses [maxFound][]int32
	for n := range maxFound {
		guesses[n] = make([]int32, p.width)
		if p.varint() > 0 {
			creases[n] = p.flags()
		}
	}
	sum := make([]int32, p.width)
	return func(i int32, guess []int32) {
		found, used := 0, int32(0)
		for c := range p.around(p.traversal.corners[i]) {
			if found < maxFound && p.parallelogram(i, c, guesses[found]) {
				found++
			}
		}
		clear(sum)
		for _, one := range guesses[:found] {
			check(creases[found-1] != nil)
			if !creases[found-1].next() {
				used++
				for k := range sum {
					sum[k] += one[k]
				}
			}
		}
		for k := 0; k < len(guess) && used > 0; k++ {
			guess[k] = sum[k] / used
		}
	}
}

type vector [3]int64

func (a vector) minus(b vector) vector { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a vector) dot(b vector) int64    { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func (p *prediction) positionAt(c int32) vector {
	at := p.positions[3*p.mesh.Indices[p.traversal.corners[p.valueAt(c)]]:]
	return vector{int64(at[0]), int64(at[1]), int64(at[2])}
}

// triangleShape expects a face to have the same shape in UV as in space. A flag says on which side its tip lies.
func (p *prediction) triangleShape() predictor {
	count := int32(p.fixed(4))
	check(p.width == 2 && p.positions != nil && count >= 0 && int(count) <= len(p.data))
	p.need(int(count))
	sides, same, side := make([]int8, count), p.flags(), int8(1)
	for i := range sides {
		if !same.next() {
			side = -side
		}
		sides[i] = side
	}
	return func(i int32, guess []int32) {
		c := p.traversal.corners[i]
		a, b := p.valueAt(next(c)), p.valueAt(previous(c))
		if a >= i {
			return
		}
		copy(guess, p.row(a))
		if b >= i {
			return
		}
		du, dv := int64(p.row(b)[0])-int64(guess[0]), int64(p.row(b)[1])-int64(guess[1])
		origin := p.positionAt(next(c))
		edge, tip := p.positionAt(previous(c)).minus(origin), p.positionAt(c).minus(origin)
		squared, along := edge.dot(edge), edge.dot(tip)
		if du == 0 && dv == 0 || squared == 0 {
			return
		}
		height := tip.minus(vector{along * edge[0] / squared, along * edge[1] / squared, along * edge[2] / squared})
		check(len(sides) > 0)
		aside := int64(sides[len(sides)-1]) * squareRoot(uint64(height.dot(height)*squared))
		sides = sides[:len(sides)-1]
		guess[0] = int32((int64(guess[0])*squared + along*du + aside*dv) / squared)
		guess[1] = int32((int64(guess[1])*squared + along*dv - aside*du) / squared)
	}
}

// squareRoot rounds down, exactly.
func squareRoot(n uint64) int64 {
	root := min(uint64(math.Sqrt(float64(n)))+1, math.MaxUint32)
	for root*root > n {
		root--
	}
	return int64(root)
}
