package baked

import (
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/halves"
	"kiln/probe"
	"kiln/scene"
)

// volumeHeader describes a grid of probes, whose files are 3D textures of RGBA and nothing else.
type volumeHeader struct {
	Origin    mgl64.Vec3 `json:"origin"`
	Spacing   float64    `json:"spacing"`
	Size      [3]int     `json:"size"`
	Light     string     `json:"light"`
	Occlusion string     `json:"occlusion"`
	Validity  string     `json:"validity"`
	Groups    []string   `json:"groups,omitempty"`
	Floats    bool       `json:"floats,omitempty"` // in place of halves, in Light and Groups
}

// lightTextures is how many textures a file of light holds: one for each of Unity's vectors.
const lightTextures = 7

func (e *Encoded) addVolume(v *probe.Volume) {
	if len(v.Probes) == 0 {
		return
	}
	h := &volumeHeader{Origin: v.Origin, Spacing: v.Spacing, Size: v.Size, Floats: volumeNeedsFloats(v)}
	number := halves.SizeFor(h.Floats)
	var occlusion, validity []byte
	for i := range v.Probes {
		var valid [4]float32
		if v.Valid[i] {
			valid = [4]float32{1, 1, 1, 1}
		}
		occlusion = halves.Half.Append(occlusion, v.Probes[i].Occlusion)
		validity = halves.Half.Append(validity, valid)
	}
	e.record.Volume = h
	h.Occlusion, h.Validity = e.add("volume-occlusion.bin", occlusion), e.add("volume-validity.bin", validity)
	h.Light = e.add("volume-light.bin", packLight(v, number, func(p *probe.Probe) *probe.SH { return &p.Light }))
	for g := range v.Probes[0].Groups {
		light := packLight(v, number, func(p *probe.Probe) *probe.SH { return &p.Groups[g] })
		h.Groups = append(h.Groups, e.add(fmt.Sprintf("volume-group-%d.bin", g), light))
	}
}

// volumeNeedsFloats reports whether halves cannot hold a volume's light.
func volumeNeedsFloats(v *probe.Volume) bool {
	// A probe's largest number stands for it. Rounding the smaller ones moves its light no more.
	largest := func(sh *probe.SH) (peak float32) {
		vectors := sh.Unity()
		vectors[6][3] = 0 // it is always one
		for _, vector := range vectors {
			for _, n := range vector {
				peak = max(peak, n, -n)
			}
		}
		return peak
	}
	sizes := make([]scene.RGB, len(v.Probes))
	for i := range v.Probes {
		p := &v.Probes[i]
		sizes[i].R = largest(&p.Light)
		for g := range p.Groups {
			sizes[i].R = max(sizes[i].R, largest(&p.Groups[g]))
		}
	}
	return !scene.FitsHalves(sizes)
}

func packLight(v *probe.Volume, number halves.Size, light func(*probe.Probe) *probe.SH) []byte {
	out := make([]byte, 0, lightTextures*len(v.Probes)*number.TexelBytes())
	for texture := range lightTextures {
		for i := range v.Probes {
			out = number.Append(out, light(&v.Probes[i]).Unity()[texture])
		}
	}
	return out
}

// unpackLight undoes packLight for one of count probes.
func unpackLight(data []byte, number halves.Size, index, count int) (sh probe.SH) {
	last := number.Texel(data, 6*count+index)
	for i := range sh {
		a, b := number.Texel(data, i*count+index), number.Texel(data, (3+i)*count+index)
		sh[i] = [9]float32{a[3] + b[2]/3, a[1], a[2], a[0], b[0], b[1], b[2] / 3, b[3], last[i]}
	}
	return sh
}

func (f *Folder) volume(id string, h *volumeHeader) (*probe.Volume, error) {
	const maxSide = 1 << 18 // so that the size of a file cannot overflow
	x, y, z := h.Size[0], h.Size[1], h.Size[2]
	if min(x, y, z) < 1 || max(x, y, z) > maxSide || h.Spacing <= 0 {
		return nil, fmt.Errorf("%s is damaged: its volume cannot have that size and spacing", f.Path(id, RecordName))
	}
	count := x * y * z
	var err error
	read := func(name string, textures int, number halves.Size) (data []byte) {
		if err == nil {
			data, err = readWith(f.path(id, name), func(data []byte) ([]byte, error) {
				if len(data) != textures*count*number.TexelBytes() {
					return nil, errors.New("it is not the size of its volume")
				}
				return data, nil
			})
		}
		return data
	}
	number := halves.SizeFor(h.Floats)
	light := read(h.Light, lightTextures, number)
	occlusion, validity := read(h.Occlusion, 1, halves.Half), read(h.Validity, 1, halves.Half)
	groups := make([][]byte, len(h.Groups))
	for g, name := range h.Groups {
		groups[g] = read(name, lightTextures, number)
	}
	if err != nil {
		return nil, err
	}
	v := &probe.Volume{Origin: h.Origin, Spacing: h.Spacing, Size: h.Size}
	v.Probes, v.Valid = make([]probe.Probe, count), make([]bool, count)
	for i := range v.Probes {
		p := &v.Probes[i]
		steps := mgl64.Vec3{float64(i % x), float64(i / x % y), float64(i / (x * y))}
		p.Position = h.Origin.Add(steps.Mul(h.Spacing))
		p.Light, p.Occlusion = unpackLight(light, number, i, count), halves.Half.Texel(occlusion, i)
		for _, group := range groups {
			p.Groups = append(p.Groups, unpackLight(group, number, i, count))
		}
		v.Valid[i] = halves.Half.Texel(validity, i)[0] > 0
	}
	return v, nil
}

// VolumeBytes returns what a GPU holds of a volume, which may be nil.
func VolumeBytes(v *probe.Volume) int64 {
	if v == nil {
		return 0
	}
	light := lightTextures * (1 + len(v.Probes[0].Groups)) * halves.SizeFor(volumeNeedsFloats(v)).TexelBytes()
	return int64(len(v.Probes) * (light + 2*halves.Half.TexelBytes())) // with occlusion and validity
}
