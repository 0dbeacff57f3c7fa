package baked

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/limit"
	"kiln/internal/base/pool"
	"kiln/probe"
)

// probesFile has one row for each probe in every list but Tetrahedra.
type probesFile struct {
	Positions  [][]float64   `json:"positions"`
	SH         [][]float32   `json:"sh"`
	Tetrahedra [][]int32     `json:"tetrahedra"`
	Occlusion  [][]float32   `json:"occlusion,omitempty"`
	Groups     [][][]float32 `json:"groups,omitempty"` // by group, then by probe
	Reach      [][]float32   `json:"reach,omitempty"`
}

// endless stands in the file for a reach that meets nothing.
const endless = -1

var unoccluded = [4]float32{1, 1, 1, 1}

// rounded keeps some significant digits of each value, which is what makes the file small.
func rounded(values []float32, digits int) []float32 {
	short := make([]float32, len(values))
	for i, v := range values {
		if size := math.Abs(float64(v)); !(size < math.MaxFloat32) {
			short[i] = v
		} else if size > 0 {
			scale := math.Pow10(digits - 1 - int(math.Floor(math.Log10(size))))
			short[i] = float32(math.RoundToEven(float64(v)*scale) / scale)
		}
	}
	return short
}

func shRow(sh *probe.SH) []float32 { return rounded(slices.Concat(sh[0][:], sh[1][:], sh[2][:]), 5) }

func shOf(row []float32) probe.SH {
	return probe.SH{[9]float32(row), [9]float32(row[9:]), [9]float32(row[18:])}
}

func encodeProbes(t *pool.Task, set *probe.Set) ([]byte, error) {
	count := len(set.Probes)
	file := probesFile{Positions: make([][]float64, count), SH: make([][]float32, count), Tetrahedra: [][]int32{}}
	if slices.ContainsFunc(set.Probes, func(p probe.Probe) bool { return p.Occlusion != unoccluded }) {
		file.Occlusion = make([][]float32, count)
	}
	if slices.ContainsFunc(set.Probes, func(p probe.Probe) bool { return len(p.Reach) > 0 }) {
		file.Reach = make([][]float32, count)
	}
	for i := range set.Probes {
		for len(file.Groups) < len(set.Probes[i].Groups) {
			file.Groups = append(file.Groups, make([][]float32, count))
		}
	}
	t.For(count, 128, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			p := &set.Probes[i]
			file.Positions[i], file.SH[i] = p.Position[:], shRow(&p.Light)
			for g := range p.Groups {
				file.Groups[g][i] = shRow(&p.Groups[g])
			}
			if file.Occlusion != nil {
				file.Occlusion[i] = rounded(p.Occlusion[:], 3)
			}
			if file.Reach != nil {
				file.Reach[i] = reachRow(p.Reach)
			}
		}
	})
	for i := range set.Tetrahedra {
		file.Tetrahedra = append(file.Tetrahedra, set.Tetrahedra[i][:])
	}
	text, err := file.marshal(t)
	if err != nil {
		return nil, fmt.Errorf("cannot write its probes: %w", err)
	}
	return text, nil
}

// marshal gives what json.Marshal would and a newline, on many threads.
func (file *probesFile) marshal(t *pool.Task) ([]byte, error) {
	w := &rowWriter{task: t}
	writeRows(w, `{"positions":`, file.Positions)
	writeRows(w, `,"sh":`, file.SH)
	writeRows(w, `,"tetrahedra":`, file.Tetrahedra)
	if len(file.Occlusion) > 0 {
		writeRows(w, `,"occlusion":`, file.Occlusion)
	}
	if len(file.Groups) > 0 {
		writeRows(w, `,"groups":`, file.Groups)
	}
	if len(file.Reach) > 0 {
		writeRows(w, `,"reach":`, file.Reach)
	}
	return slices.Concat(append(w.pieces, []byte("}\n"))...), cmp.Or(t.Err(), w.err)
}

type rowWriter struct {
	task   *pool.Task
	pieces [][]byte
	err    error
}

func writeRows[T any](w *rowWriter, before string, rows []T) {
	const tile = 512
	lists := make([][]byte, (len(rows)+tile-1)/tile)
	errs := make([]error, len(lists))
	w.task.For(len(rows), tile, func(_ *pool.Task, from, to int) {
		lists[from/tile], errs[from/tile] = json.Marshal(rows[from:to])
	})
	w.pieces, w.err = append(w.pieces, []byte(before+"[")), cmp.Or(w.err, w.task.Err(), cmp.Or(errs...))
	for i := 0; i < len(lists) && w.err == nil; i++ {
		if i > 0 {
			w.pieces = append(w.pieces, []byte(","))
		}
		w.pieces = append(w.pieces, lists[i][1:len(lists[i])-1])
	}
	w.pieces = append(w.pieces, []byte("]"))
}

func reachRow(reach []float32) []float32 {
	row := rounded(reach, 3)
	for i, distance := range row {
		if distance > 1e6 {
			row[i] = endless
		}
	}
	return row
}

// Probes reads a chunk's light probes. It returns nil if the chunk has none.
func (f *Folder) Probes(id string) (*probe.Set, error) {
	r, err := f.record(id)
	if err != nil {
		return nil, err
	}
	return f.probes(id, r)
}

func (f *Folder) probes(id string, r *record) (*probe.Set, error) {
	if r.Probes == "" {
		return nil, nil
	}
	return readWith(f.path(id, r.Probes), decodeProbes)
}

func decodeProbes(data []byte) (*probe.Set, error) {
	var file probesFile
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	if err := file.check(); err != nil {
		return nil, err
	}
	set := &probe.Set{Probes: make([]probe.Probe, len(file.Positions))}
	for i := range set.Probes {
		p := &set.Probes[i]
		*p = probe.Probe{Position: mgl64.Vec3(file.Positions[i]), Light: shOf(file.SH[i]), Occlusion: unoccluded}
		for _, group := range file.Groups {
			p.Groups = append(p.Groups, shOf(group[i]))
		}
		if file.Occlusion != nil {
			p.Occlusion = [4]float32(file.Occlusion[i])
		}
		if file.Reach != nil && len(file.Reach[i]) > 0 {
			p.Reach = file.Reach[i]
		}
		for k, distance := range p.Reach {
			if distance < 0 {
				p.Reach[k] = math.MaxFloat32
			}
		}
	}
	for _, corners := range file.Tetrahedra {
		set.Tetrahedra = append(set.Tetrahedra, [4]int32(corners))
	}
	return set, nil
}

// shaped reports whether there are so many rows, each of one of the lengths.
func shaped[T any](rows [][]T, count int, lengths ...int) bool {
	misfit := func(row []T) bool { return !slices.Contains(lengths, len(row)) }
	return len(rows) == count && !slices.ContainsFunc(rows, misfit)
}

func some[T any](rows [][]T, is func(T) bool) bool {
	return slices.ContainsFunc(rows, func(row []T) bool { return slices.ContainsFunc(row, is) })
}

func (file *probesFile) check() error {
	count := len(file.Positions)
	notSH := func(rows [][]float32) bool { return !shaped(rows, count, 27) }
	tooFar := func(v float64) bool { return math.Abs(v) > limit.Coordinate }
	noProbe := func(i int32) bool { return i < 0 || int(i) >= count }
	switch {
	case !shaped(file.Positions, count, 3) || some(file.Positions, tooFar):
		return errors.New("a position is not three numbers within the world")
	case notSH(file.SH) || slices.ContainsFunc(file.Groups, notSH):
		return errors.New("sh or a group does not have 27 numbers for each probe")
	case file.Occlusion != nil && !shaped(file.Occlusion, count, 4):
		return errors.New("occlusion does not have four numbers for each probe")
	case file.Reach != nil && !shaped(file.Reach, count, 0, len(probe.ReachDirections())):
		return errors.New("reach does not have a whole row, or an empty one, for each probe")
	case !shaped(file.Tetrahedra, len(file.Tetrahedra), 4) || some(file.Tetrahedra, noProbe):
		return errors.New("a tetrahedron does not name four of the probes")
	}
	return nil
}
