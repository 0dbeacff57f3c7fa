// Package exr reads and writes OpenEXR images.
package exr

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"kiln/formats/internal/halves"
	"kiln/internal/base/pool"
	"kiln/scene"
)

const magic = "\x76\x2f\x31\x01"

var little = binary.LittleEndian

var deflaters = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, 2) // fails only on a level that does not exist
	return w
}}

// Encode returns a picture as RGB halves with ZIP compression. Values are clamped to the range of a
// half, and NaN becomes zero.
func Encode(p *scene.Picture) []byte { return EncodeLight(nil, p, false) }

// EncodeLight is Encode with the choice of 32-bit floats, for light that halves do not hold.
func EncodeLight(t *pool.Task, p *scene.Picture, floats bool) []byte {
	size := halves.SizeFor(floats)
	return encode(t, p.Width, p.Height, "BGR", size, func(line []byte, y int) {
		for x, c := range p.Pix[y*p.Width:][:p.Width] {
			putColor(line, size, x, p.Width, c)
		}
	})
}

// EncodeRGBA is Encode with a fourth channel. The colour is stored as it is, not multiplied by it.
func EncodeRGBA(width, height int, pixels []scene.RGBA) []byte {
	return encode(nil, width, height, "ABGR", halves.Half, func(line []byte, y int) {
		for x, c := range pixels[y*width:][:width] {
			halves.Half.Put(line, x, c.A)
			putColor(line, halves.Half, width+x, width, c.RGB)
		}
	})
}

// encode writes channels named by one letter each. Fill gives a line as one run of numbers a channel.
func encode(
	t *pool.Task, width, height int, channels string, size halves.Size, fill func(line []byte, y int),
) []byte {
	lineBytes := int(size) * len(channels) * width
	lines := compressions[compressionZIP].lines
	out := appendHeader(nil, width, height, channels, size)
	table := len(out)
	out = append(out, make([]byte, 8*ceilDiv(height, lines))...)

	blocks, rooms := make([][]byte, ceilDiv(height, lines)), make([][]byte, t.Workers())
	t.For(height, lines, func(t *pool.Task, from, to int) {
		if rooms[t.Worker()] == nil {
			rooms[t.Worker()] = make([]byte, 2*lineBytes*lines)
		}
		raw, predicted := rooms[t.Worker()][:lineBytes*(to-from)], rooms[t.Worker()][lineBytes*lines:]
		for y := from; y < to; y++ {
			fill(raw[(y-from)*lineBytes:], y)
		}
		if blocks[from/lines] = deflate(predict(predicted, raw)); len(blocks[from/lines]) >= len(raw) {
			blocks[from/lines] = bytes.Clone(raw)
		}
	})
	pieces, end := [][]byte{out}, len(out)
	for i, block := range blocks {
		little.PutUint64(out[table+8*i:], uint64(end))
		pieces, end = append(pieces, appendWords(nil, uint32(i*lines), uint32(len(block))), block), end+8+len(block)
	}
	return slices.Concat(pieces...)
}

func deflate(data []byte) []byte {
	deflater := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(deflater)
	packed := bytes.NewBuffer(make([]byte, 0, len(data)/2))
	deflater.Reset(packed)
	_, _ = deflater.Write(data) // a bytes.Buffer never fails
	_ = deflater.Close()
	return packed.Bytes()
}

func putColor(line []byte, size halves.Size, x, width int, c scene.RGB) {
	size.Put(line, x, c.B)
	size.Put(line, width+x, c.G)
	size.Put(line, 2*width+x, c.R)
}

// predict puts the even bytes before the odd ones, and takes differences.
func predict(out, raw []byte) []byte {
	out = out[:len(raw)]
	previous, at := byte(128), 0
	for parity := range 2 {
		for i := parity; i < len(raw); i += 2 {
			out[at], previous = raw[i]-previous+128, raw[i]
			at++
		}
	}
	return out
}

func appendHeader(out []byte, width, height int, names string, size halves.Size) []byte {
	pixel := uint32(pixelHalf)
	if size == halves.Float {
		pixel = pixelFloat
	}
	var channels []byte
	for _, name := range []byte(names) {
		channels = appendWords(append(channels, name, 0), pixel, 0, 1, 1)
	}
	window := appendWords(nil, 0, 0, uint32(width-1), uint32(height-1))
	one := appendWords(nil, math.Float32bits(1))
	out = appendWords(append(out, magic...), 2)
	for _, a := range []struct {
		name, kind string
		value      []byte
	}{
		{"channels", "chlist", append(channels, 0)},
		{"compression", "compression", []byte{compressionZIP}},
		{"dataWindow", "box2i", window},
		{"displayWindow", "box2i", window},
		{"lineOrder", "lineOrder", []byte{0}},
		{"pixelAspectRatio", "float", one},
		{"screenWindowCenter", "v2f", make([]byte, 8)},
		{"screenWindowWidth", "float", one},
	} {
		out = append(out, a.name+"\x00"+a.kind+"\x00"...)
		out = append(appendWords(out, uint32(len(a.value))), a.value...)
	}
	return append(out, 0)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func appendWords(out []byte, words ...uint32) []byte {
	out, _ = binary.Append(out, little, words) // values of a fixed size always encode
	return out
}
