package exr

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"strings"

	"kiln/formats/internal/limit"
)

const (
	pixelUint = iota
	pixelHalf
	pixelFloat
)

const (
	flagTiled     = 0x200
	flagDeep      = 0x800
	flagMultipart = 0x1000

	maxChannels = 1024
	convert     = "convert it with `oiiotool IN.exr --ch R,G,B --compression zip -o OUT.exr`"
)

var (
	errTruncated = errors.New("the OpenEXR file is truncated; save or copy it again")
	errDamaged   = errors.New("the OpenEXR file is damaged; save or copy it again")
)

// cursor reads bytes in turn. Past the end it gives zeros, and remembers that it did.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.short = nil, true
		return make([]byte, 8)
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) int16() int { return int(little.Uint16(c.take(2))) }

func (c *cursor) int32() int { return int(int32(little.Uint32(c.take(4)))) }

func (c *cursor) name() string {
	name, rest, found := bytes.Cut(c.rest, []byte{0})
	c.rest = rest
	if !found {
		c.short = true
		return ""
	}
	return string(name)
}

func (c *cursor) window() image.Rectangle {
	return image.Rectangle{Min: image.Pt(c.int32(), c.int32()), Max: image.Pt(c.int32()+1, c.int32()+1)}
}

type channel struct {
	name        string
	kind, bytes int
	offset      int // the bytes that earlier channels take in a pixel
}

// header describes an image, or the first part of one with several.
type header struct {
	channels         []channel
	pixelBytes       int
	rgb              [3]channel
	alpha            channel // of no bytes if there is none
	compression      compression
	data, display    image.Rectangle
	block            image.Point // the size of a tile or a run of lines
	tiled, multipart bool
}

func readHeader(c *cursor) (*header, error) {
	if string(c.take(4)) != magic {
		return nil, errors.New("this is not an OpenEXR image; save it as one")
	}
	flags := c.int32()
	attributes := readAttributes(c)
	h := &header{multipart: flags&flagMultipart != 0}
	for h.multipart && len(readAttributes(c)) > 0 {
		continue
	}
	if c.short {
		return nil, errTruncated
	}
	kind := string(attributes["type"])
	if flags&flagDeep != 0 || strings.HasPrefix(kind, "deep") {
		return nil, errors.New("deep OpenEXR images are not read; flatten it")
	}
	h.tiled = flags&flagTiled != 0 || h.multipart && kind == "tiledimage"
	if err := h.readLayout(attributes); err != nil {
		return nil, err
	}
	if err := h.readChannels(&cursor{rest: attributes["channels"]}); err != nil {
		return nil, err
	}
	if err := h.chooseChannels(); err != nil {
		return nil, err
	}
	return h, nil
}

func readAttributes(c *cursor) map[string][]byte {
	attributes := map[string][]byte{}
	for name := c.name(); name != ""; name = c.name() {
		c.name() // its type follows from its name
		attributes[name] = c.take(c.int32())
	}
	return attributes
}

func (h *header) readLayout(attributes map[string][]byte) error {
	data, display := &cursor{rest: attributes["dataWindow"]}, &cursor{rest: attributes["displayWindow"]}
	h.data, h.display = data.window(), display.window()
	method := attributes["compression"]
	if data.short || display.short || len(method) != 1 {
		return errDamaged
	}
	if int(method[0]) >= len(compressions) {
		return fmt.Errorf("its compression (B44, DWA or newer) is not read; %s", convert)
	}
	for _, window := range []image.Rectangle{h.data, h.display} {
		if err := limit.CheckImage(window.Dx(), window.Dy()); err != nil {
			return err
		}
	}
	h.compression = compressions[method[0]]
	h.block = image.Pt(h.data.Dx(), h.compression.lines)
	if h.tiled {
		tiles := &cursor{rest: attributes["tiles"]}
		h.block = image.Pt(tiles.int32(), tiles.int32())
		if h.block.X <= 0 || h.block.Y <= 0 {
			return errDamaged
		}
	}
	return nil
}

func (h *header) readChannels(c *cursor) error {
	for name := c.name(); name != ""; name = c.name() {
		ch := channel{name: name, kind: c.int32(), bytes: 4, offset: h.pixelBytes}
		c.take(4)
		sampling := image.Pt(c.int32(), c.int32())
		if c.short || ch.kind < pixelUint || ch.kind > pixelFloat {
			return errDamaged
		}
		if sampling != image.Pt(1, 1) {
			return errors.New("its colour is subsampled, which is not read; save it as RGB")
		}
		if len(h.channels) == maxChannels {
			return fmt.Errorf("it is over the limit of %d channels; %s", maxChannels, convert)
		}
		if ch.kind == pixelHalf {
			ch.bytes = 2
		}
		h.channels = append(h.channels, ch)
		h.pixelBytes += ch.bytes
	}
	return nil
}

// chooseChannels takes R, G and B, or else those of a layer, or else the luminance.
func (h *header) chooseChannels() error {
	named, layers := map[string]channel{}, []string{""}
	for _, c := range h.channels {
		named[c.name] = c
		if strings.HasSuffix(c.name, ".R") {
			layers = append(layers, strings.TrimSuffix(c.name, "R"))
		}
	}
	h.alpha = named["A"]
	for _, layer := range layers {
		h.rgb = [3]channel{named[layer+"R"], named[layer+"G"], named[layer+"B"]}
		if h.rgb[0].bytes*h.rgb[1].bytes*h.rgb[2].bytes > 0 {
			return nil
		}
	}
	grey, ok := named["Y"]
	if len(h.channels) == 1 {
		grey, ok = h.channels[0], true
	}
	h.rgb = [3]channel{grey, grey, grey}
	if !ok {
		return errors.New("it has neither R, G and B channels nor Y; save it as RGB")
	}
	return nil
}
