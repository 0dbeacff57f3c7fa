package preview

import (
	"slices"

	"kiln/scene"
)

// sheet is a page with the receiver that each of its texels takes after.
type sheet struct {
	*Page
	sources []int32
}

// The sources of texels that have no receiver.
const (
	unclaimed = -1
	unwanted  = -2 // it is for another step to light
)

func (s *sheet) source(at int) int32 {
	if uint(at) >= uint(len(s.sources)) {
		return unclaimed
	}
	return s.sources[at]
}

func (s *step) newSheets() (sheets []*sheet) {
	byPage := map[*Page]*sheet{}
	for _, r := range s.receivers {
		page := s.Targets[r.target].page
		if len(sheets) == 0 || sheets[len(sheets)-1].Page != page && byPage[page] == nil {
			byPage[page] = &sheet{page, slices.Repeat([]int32{unclaimed}, len(page.Shown.Pix))}
			sheets = append(sheets, byPage[page])
		}
	}
	for _, target := range s.Targets {
		for i := 0; byPage[target.page] != nil && i < len(target.spots); i++ {
			if at := target.spots[i].index; target.page.Shown.Coverage[at] == scene.Mapped {
				byPage[target.page].sources[at] = unwanted
			}
		}
	}
	var last *sheet
	for i, r := range s.receivers {
		if page := s.Targets[r.target].page; last == nil || last.Page != page {
			last = byPage[page]
		}
		last.sources[r.index] = int32(i)
	}
	return sheets
}

// spread has padding take after the texels beside it, as it does in a bake, and so too the texels that lie just inside
// a solid, whose light shows outside it.
func (s *step) spread(on *sheet) {
	const rings = 3
	width := on.Shown.Width
	steps := [...]int{-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1}
	var front []int32
	for at, i := range on.sources {
		if i >= 0 && !s.receivers[i].inside {
			front = append(front, int32(at))
		}
	}
	for ring := range rings {
		var next []int32
		for _, step := range steps {
			for _, from := range front {
				to := int(from) + step
				if uint(to) >= uint(len(on.sources)) {
					continue
				}
				held, coverage := on.sources[to], on.Shown.Coverage[to]
				hidden := held >= 0 && s.receivers[held].inside || held == unclaimed && coverage >= scene.Mapped
				padding := held == unclaimed && (coverage == scene.Padding || coverage == scene.Empty && on.Base == nil)
				if padding || hidden && ring == 0 {
					on.sources[to], next = on.sources[from], append(next, int32(to))
				}
			}
		}
		front = next
	}
}

// paint writes the light of a sheet's receivers to its page.
func (s *step) paint(on *sheet) {
	s.spread(on)
	shown := on.Shown
	for at, i := range on.sources {
		if i < 0 {
			continue
		}
		shown.Coverage[at] = max(shown.Coverage[at], scene.Padding)
		r, was, now := &s.receivers[i], s.light.in(before, int(i)), s.light.in(after, int(i))
		relit := func(group int, base func() scene.RGB) scene.RGB {
			if r.fresh {
				return now[group]
			}
			return s.apply(base(), was[group], now[group])
		}
		var total scene.RGB
		group, untouched := 0, !r.fresh
		for k := range shown.Maps {
			switch m := &shown.Maps[k]; {
			case m.Kind == scene.GroupMap && group < s.groups:
				light := relit(group, func() scene.RGB { return on.Base.Maps[k].Pix[at].RGB })
				untouched = untouched && light == on.Base.Maps[k].Pix[at].RGB
				on.set(&m.Pix[at], scene.RGBA{RGB: light, A: 1})
				total, group = total.Add(light), group+1
			case m.Kind == scene.ShadowmaskMap || m.Kind == scene.ShadowDistanceMap:
				on.set(&m.Pix[at], s.mask(on, k, at, int(i)))
			}
		}
		if group == 0 {
			total = relit(0, func() scene.RGB { return on.Base.Pix[at] })
		} else if untouched {
			total = on.Base.Pix[at]
		}
		on.Changed = on.Changed || shown.Pix[at] != total
		shown.Pix[at] = total
	}
}

func (s *sheet) set(texel *scene.RGBA, value scene.RGBA) {
	s.Changed = s.Changed || *texel != value
	*texel = value
}

// mask returns a texel's shadowmask, in which the channels that the edit leaves alone keep their converged values.
func (s *step) mask(on *sheet, kind, at, i int) scene.RGBA {
	channels := [4]float32{1, 1, 1, 1}
	if on.Base != nil {
		base := on.Base.Maps[kind].Pix[at]
		channels = [4]float32{base.R, base.G, base.B, base.A}
	}
	for c := 0; c < len(channels) && s.masks != nil; c++ {
		if now := s.masks[i][after][c]; s.receivers[i].fresh || now != s.masks[i][before][c] {
			channels[c] = now
		}
	}
	return scene.RGBA{RGB: scene.RGB{R: channels[0], G: channels[1], B: channels[2]}, A: channels[3]}
}

// apply returns converged light with the change between two rough estimates of it, or of a part of it.
func (s *step) apply(base, was, now scene.RGB) scene.RGB {
	channel := func(base, was, now float32) float32 {
		share := trust(base, was, now)
		if s.Whole && now < was && was < base {
			// Where nearly all that was found is lost, so is what the estimate missed.
			lost := 1 - now/was
			share *= 1 + (min(base/was, 3)-1)*lost*lost
		}
		return max(base+share*(now-was), 0)
	}
	return scene.RGB{
		R: channel(base.R, was.R, now.R), G: channel(base.G, was.G, now.G), B: channel(base.B, was.B, now.B),
	}
}

// trust returns how much of the change from one estimate to another to apply. Where the first is more than all the
// converged light, it is too high, and so is the change. A change that no eye could see is left out.
func trust(base, was, now float32) float32 {
	const unseen = 0.002
	switch {
	case abs(now-was) <= unseen*base:
		return 0
	case was > base && now < 2*was:
		return base / was
	case was > base: // what it gains beyond as much again is new light, of which the old says nothing
		return (base + now - 2*was) / (now - was)
	default:
		return 1
	}
}
