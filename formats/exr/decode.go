package exr

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"image"
	"io"
	"math"

	"github.com/x448/float16"

	"kiln/formats/internal/equirect"
	"kiln/formats/internal/limit"
	"kiln/formats/internal/source"
	"kiln/scene"
)

// maxRatio is more than any of the compressions can shrink data by.
const maxRatio = 2048

// Decode returns an image's display window, which is black where the file has no data. Negative
// values and NaN become zero, and infinity becomes the brightest finite value in the image.
func Decode(data []byte) (*scene.Picture, error) { return new(unpacker).decode(data) }

// DecodeRGBA is Decode with the channel A, held between 0 and 1. It is 1 if the image has none.
func DecodeRGBA(data []byte) (width, height int, pixels []scene.RGBA, err error) {
	u := &unpacker{wantAlpha: true}
	p, err := u.decode(data)
	if err != nil {
		return 0, 0, nil, err
	}
	pixels = make([]scene.RGBA, len(p.Pix))
	for i, c := range p.Pix {
		pixels[i].RGB = c
		if u.alphas == nil {
			pixels[i].A = 1
		} else if a := u.alphas[i]; a > 0 {
			pixels[i].A = min(a, 1)
		}
	}
	return p.Width, p.Height, pixels, nil
}

// ReadSky is Decode for an equirectangular image, which it reduces to at most 2048 × 1024 as it is read.
// It reserves the memory for one of the file's blocks, which may be of any size.
func ReadSky(file *io.SectionReader, reserve scene.Reserve) (*scene.Picture, error) {
	u := new(unpacker)
	if err := u.open(file, reserve); err != nil {
		return nil, err
	}
	const copies = 3 // packed, half unpacked, and unpacked
	if err := reserve(copies * int64(area(u.blockAt(image.Point{}))*u.pixelBytes)); err != nil {
		return nil, err
	}
	sky := equirect.New(u.display.Dx(), u.display.Dy())
	err := u.scan(func() { clear(sky.Pix) }, func(at image.Point, run []scene.RGB) {
		for i, c := range run {
			sky.Add(at.X+i, at.Y, c)
		}
	})
	if err != nil {
		return nil, err
	}
	return sky.Picture, nil
}

func (u *unpacker) decode(data []byte) (*scene.Picture, error) {
	if err := u.open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), scene.Unlimited); err != nil {
		return nil, err
	}
	p := scene.NewPicture(u.display.Dx(), u.display.Dy())
	if u.wantAlpha && u.alpha.bytes > 0 {
		u.alphas = make([]float32, len(p.Pix))
	}
	err := u.scan(func() {}, func(at image.Point, run []scene.RGB) { copy(p.Pix[at.Y*p.Width+at.X:], run) })
	if err != nil {
		return nil, err
	}
	return p, nil
}

// read returns bytes of the file, which hold until the next call.
func (u *unpacker) read(offset int64, length int) ([]byte, error) {
	if offset < 0 || length < 0 || int64(length) > u.file.Size()-offset {
		return nil, errTruncated
	}
	if n, err := u.file.ReadAt(resize(&u.packed, length), offset); n < length {
		return nil, err
	}
	return u.packed, nil
}

// open reads the header. Its length is not stated, so it tries ever more of the file.
func (u *unpacker) open(file *io.SectionReader, reserve scene.Reserve) error {
	u.file = file
	for length := int64(4096); u.header == nil; length *= 4 {
		length = min(length, file.Size())
		if err := reserve(length); err != nil {
			return err
		}
		start, err := u.read(0, int(length))
		if err = cmp.Or(err, source.CheckPointer(start)); err != nil {
			return err
		}
		c := &cursor{rest: start}
		u.header, err = readHeader(c)
		if err != nil && (!c.short || length == file.Size()) {
			return err
		}
		u.table = length - int64(len(c.rest))
	}
	unpacked := area(u.data) * u.pixelBytes
	if int64(max(unpacked, area(u.display))) > maxRatio*file.Size() {
		return errTruncated
	}
	if unpacked > limit.FileBytes {
		return fmt.Errorf("it unpacks to more than the limit of %d GiB; %s", limit.FileBytes>>30, convert)
	}
	return nil
}

// scan hands runs of pixels to paint, with their place in the display window. Infinity is most often a sun that
// overflowed. What it is to become is known only at the end, so then scan calls erase and starts again.
func (u *unpacker) scan(erase func(), paint func(at image.Point, run []scene.RGB)) error {
	if err := u.readBlocks(paint); err != nil || !u.overflowed {
		return err
	}
	erase()
	u.infinity = u.peak
	return u.readBlocks(paint)
}

func (u *unpacker) readBlocks(paint func(image.Point, []scene.RGB)) error {
	across, down := ceilDiv(u.data.Dx(), u.block.X), ceilDiv(u.data.Dy(), u.block.Y)
	// The full-size level of a tiled image comes first.
	offsets := bufio.NewReader(io.NewSectionReader(u.file, u.table, int64(8*across*down)))
	var entry [8]byte
	for i := range across * down {
		_, err := io.ReadFull(offsets, entry[:])
		offset, at := int64(little.Uint64(entry[:])), image.Pt(i%across, i/across)
		if err != nil || offset == 0 {
			return errTruncated
		}
		raw, err := u.readBlock(offset, at)
		if err != nil {
			return err
		}
		u.paint(raw, u.blockAt(at), paint)
	}
	return nil
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// blockAt returns the pixels of the block at a place in the grid of blocks.
func (h *header) blockAt(at image.Point) image.Rectangle {
	corner := h.data.Min.Add(image.Pt(at.X*h.block.X, at.Y*h.block.Y))
	return image.Rectangle{corner, corner.Add(h.block)}.Intersect(h.data)
}

// readBlock returns a block unpacked.
func (u *unpacker) readBlock(offset int64, at image.Point) ([]byte, error) {
	bounds := u.blockAt(at)
	label := []int{bounds.Min.Y}
	if u.tiled {
		label = []int{at.X, at.Y, 0, 0}
	}
	if u.multipart {
		offset += 4
	}
	head, err := u.read(offset, 4*len(label)+4)
	if err != nil {
		return nil, err
	}
	c := &cursor{rest: head}
	for _, want := range label {
		if c.int32() != want {
			return nil, errDamaged
		}
	}
	damaged := func() error { return fmt.Errorf("row %d: %w", bounds.Min.Y-u.data.Min.Y, errDamaged) }
	length, size := c.int32(), area(bounds)*u.pixelBytes
	if length > size {
		return nil, damaged()
	}
	packed, err := u.read(offset+int64(len(head)), length)
	if err != nil || length == size {
		return packed, err
	}
	if !u.compression.unpack(u, resize(&u.raw, size), packed, bounds.Size()) {
		return nil, damaged()
	}
	return u.raw, nil
}

func (u *unpacker) paint(raw []byte, bounds image.Rectangle, paint func(image.Point, []scene.RGB)) {
	shown, width := bounds.Intersect(u.display), bounds.Dx()
	r, g, b := &u.rgb[0], &u.rgb[1], &u.rgb[2]
	run := resize(&u.run, shown.Dx())
	for y := shown.Min.Y; y < shown.Max.Y; y++ {
		line := raw[(y-bounds.Min.Y)*width*u.pixelBytes:]
		reds, greens, blues := line[r.offset*width:], line[g.offset*width:], line[b.offset*width:]
		at := image.Pt(shown.Min.X, y).Sub(u.display.Min)
		for i := range run {
			x := i + shown.Min.X - bounds.Min.X
			run[i] = scene.RGB{R: u.tame(r.value(reds, x)), G: u.tame(g.value(greens, x)), B: u.tame(b.value(blues, x))}
			if u.alphas != nil {
				u.alphas[at.Y*u.display.Dx()+at.X+i] = u.alpha.value(line[u.alpha.offset*width:], x)
			}
		}
		paint(at, run)
	}
}

func (c *channel) value(line []byte, x int) float32 {
	switch c.kind {
	case pixelHalf:
		return float16.Frombits(little.Uint16(line[2*x:])).Float32()
	case pixelFloat:
		return math.Float32frombits(little.Uint32(line[4*x:]))
	}
	return float32(little.Uint32(line[4*x:]))
}

// tame replaces a value that would spoil a bake.
func (u *unpacker) tame(v float32) float32 {
	switch {
	case !(v > 0):
		return 0
	case v > limit.Brightness:
		u.overflowed = true
		return u.infinity
	case v > u.peak:
		u.peak = v
	}
	return v
}
