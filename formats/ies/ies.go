// Package ies reads photometric files of any edition of IES LM-63.
package ies

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"kiln/formats/internal/limit"
	"kiln/formats/internal/source"
	"kiln/scene"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 8 << 20

// ErrTooLarge refuses a file over MaxBytes.
var ErrTooLarge = fmt.Errorf("it is over the limit of %d MiB for an IES file", MaxBytes>>20)

const maxValues = 1 << 19 // twice those of a whole sphere in half degrees

// The kinds of photometry.
const typeC, typeB, typeA = 1, 2, 3

// web is the measurements as a file has them, with angles in degrees.
type web struct {
	kind                           int
	vertical, horizontal, candelas []float32
}

// Decode returns a file's profile.
func Decode(data []byte) (*scene.Profile, error) {
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	text, err := source.Text(data)
	if err := cmp.Or(source.CheckPointer(data), err); err != nil {
		return nil, err
	}
	w, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%w; get the IES file from its maker again", err)
	}
	if w.kind != typeC {
		w = w.asTypeC()
	}
	p := w.profile()
	if !(p.Peak > 0 && p.Peak <= limit.Brightness) {
		return nil, fmt.Errorf("its brightest direction has %g candela; get the IES file from its maker again", p.Peak)
	}
	for i := range p.Values {
		p.Values[i] /= p.Peak
	}
	p.Key = p.Hash()
	return p, nil
}

var tilt = regexp.MustCompile(`(?i)(?:^|[\r\n])[ \t]*TILT[ \t]*=[ \t]*(NONE\b|INCLUDE\b|[^\r\n]*)`)

func parse(text []byte) (*web, error) {
	at := tilt.FindSubmatchIndex(text)
	if at == nil {
		return nil, errors.New("it has no TILT= line, so it is not an IES file")
	}
	n := &numbers{rest: text[at[1]:]}
	if bytes.EqualFold(text[at[2]:at[3]], []byte("INCLUDE")) { // how the lamp dims when it is tilted
		n.take(1)
		n.take(2 * n.count())
	}
	multiplier := n.take(3)[2]
	vertical, horizontal, w := n.count(), n.count(), &web{kind: n.count()}
	factors := n.take(7)[4:6]
	if bytes.Contains(text[:at[0]], []byte("LM-63-2019")) { // which tells there how the file was made
		factors[1] = 1
	}
	switch {
	case n.err != nil:
		return nil, n.err
	case vertical < 2 || horizontal < 1 || w.kind < typeC || w.kind > typeA:
		return nil, fmt.Errorf("it has %d × %d angles of photometric type %d", vertical, horizontal, w.kind)
	case vertical*horizontal > maxValues:
		return nil, fmt.Errorf("it has %d × %d angles, over the limit of %d in all", vertical, horizontal, maxValues)
	}
	w.vertical, w.horizontal, w.candelas = n.take(vertical), n.take(horizontal), n.take(vertical*horizontal)
	multiplier *= cmp.Or(factors[0], 1) * cmp.Or(factors[1], 1) // makers write 0 for none
	for i, v := range w.candelas {
		w.candelas[i] = max(v*multiplier, 0)
	}
	for _, angles := range [][]float32{w.vertical, w.horizontal} {
		if n.err == nil && (!slices.IsSorted(angles) || angles[0] < -360 || angles[len(angles)-1] > 360) {
			return nil, errors.New("its angles do not ascend within a turn")
		}
	}
	return w, n.err
}

// numbers reads on after an error, and gives zeros.
type numbers struct {
	rest []byte
	err  error
}

func (n *numbers) take(count int) []float32 {
	const separators = " \t\r\n\f,;\x00\x1a"
	values := make([]float32, count)
	for i := 0; i < count && n.err == nil; i++ {
		n.rest = bytes.TrimLeft(n.rest, separators)
		end := bytes.IndexAny(n.rest, separators)
		if end < 0 {
			end = len(n.rest)
		}
		switch v, err := strconv.ParseFloat(string(n.rest[:end]), 32); {
		case end == 0:
			n.err = errors.New("it is truncated")
		case err != nil || !(math.Abs(v) <= limit.Brightness):
			n.err = fmt.Errorf("it has %.20q where a number belongs", n.rest[:end])
		default:
			values[i], n.rest = float32(v), n.rest[end:]
		}
	}
	return values
}

func (n *numbers) count() int {
	v := float64(n.take(1)[0])
	if v < 0 || v > maxValues || v != math.Trunc(v) {
		n.err = fmt.Errorf("it has %g where a count of up to %d belongs", v, maxValues)
		return 0
	}
	return int(v)
}
