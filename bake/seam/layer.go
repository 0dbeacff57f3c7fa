package seam

import (
	"math"
	"slices"

	"kiln/scene"
)

// Layer is three channels of a chunk's pages, at an edge set's addresses.
type Layer struct {
	Kind  scene.MapKind // empty for the colour
	Group string
	Alpha bool // whether this is the map's fourth channel, as a grey
	// Floor is the least luminance that an error is taken as a share of. For light, it keeps near-black
	// from counting for much. For other maps it is one, so that errors are shares of the full range.
	Floor        float32
	Raw, Shipped []scene.RGB

	light func(scene.RGB) scene.RGB // that of its Space, if it is in one
}

// maxValue returns the largest value that the layer's file can hold.
func (l *Layer) maxValue() float32 {
	if l.Kind == "" || l.Kind == scene.GroupMap || l.light != nil {
		return math.MaxFloat32
	}
	return 1
}

// like returns the set's layer that holds the same as l, or nil.
func (s *EdgeSet) like(l *Layer) *Layer {
	for i := range s.Layers {
		if own := &s.Layers[i]; own.Kind == l.Kind && own.Group == l.Group && own.Alpha == l.Alpha {
			return own
		}
	}
	return nil
}

// color returns the set's first layer.
func (s *EdgeSet) color() *Layer { return &s.Layers[0] }

// layersOf lists the layers of some pages.
func layersOf(pages []*scene.Page, floor float32) []Layer {
	layers := []Layer{{Floor: floor}}
	if len(pages) == 0 {
		return layers
	}
	for _, m := range pages[0].Maps {
		switch m.Kind {
		case scene.GroupMap:
			// A group may be shown alone, when it is far dimmer than the whole.
			layers = append(layers, Layer{Kind: m.Kind, Group: m.Group, Floor: floor / 16})
		case scene.AOMap:
			layers = append(layers, Layer{Kind: m.Kind, Floor: 1})
		default:
			layers = append(layers, Layer{Kind: m.Kind, Floor: 1}, Layer{Kind: m.Kind, Alpha: true, Floor: 1})
		}
	}
	return layers
}

// each visits the layer's texel at each of the addresses: a colour, or else a fourth channel.
func (l *Layer) each(pages []*scene.Page, addresses []Address, visit func(i int, color *scene.RGB, alpha *float32)) {
	if len(addresses) == 0 {
		return
	}
	which := slices.IndexFunc(pages[0].Maps, func(m scene.Map) bool { return m.Kind == l.Kind && m.Group == l.Group })
	for i, a := range addresses {
		page := pages[a.page()]
		switch index := a.index(page); {
		case l.Kind == "":
			visit(i, &page.Pix[index], nil)
		case l.Alpha:
			visit(i, nil, &page.Maps[which].Pix[index].A)
		default:
			visit(i, &page.Maps[which].Pix[index].RGB, nil)
		}
	}
}

func (l *Layer) read(pages []*scene.Page, addresses []Address) []scene.RGB {
	texels := make([]scene.RGB, len(addresses))
	l.each(pages, addresses, func(i int, color *scene.RGB, alpha *float32) {
		if color != nil {
			texels[i] = *color
		} else {
			texels[i] = scene.Grey(*alpha)
		}
	})
	return texels
}

// ReadShipped reads what lies under the edges from the final pages.
func (s *EdgeSet) ReadShipped(pages []*scene.Page) {
	for i := range s.Layers {
		s.Layers[i].Shipped = s.Layers[i].read(pages, s.Addresses)
	}
}

// WriteShipped puts the stitched texels on pages.
func (s *EdgeSet) WriteShipped(pages []*scene.Page) {
	for _, l := range s.Layers {
		l.each(pages, s.Addresses, func(i int, color *scene.RGB, alpha *float32) {
			if color != nil {
				*color = l.Shipped[i]
			} else {
				*alpha = l.Shipped[i].G
			}
		})
	}
}

// Fix makes the set one that will not be stitched again, so that its neighbours must come to it.
func (s *EdgeSet) Fix() {
	s.fixed = true
	for i := range s.Layers {
		s.Layers[i].Raw = s.Layers[i].Shipped
	}
}
