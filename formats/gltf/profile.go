package gltf

import (
	"fmt"

	"kiln/formats/ies"
	"kiln/formats/internal/limit"
	"kiln/formats/internal/surface"
	"kiln/scene"
)

// addProfile gives a light what EXT_lights_ies says of its node.
func (l *loader) addProfile(out *scene.Light, use *profileUse) (err error) {
	def, err := element(l.doc.Extensions.IES.Lights, "IES light", use.Light)
	if err != nil {
		return err
	}
	out.Profile, err = cached(l.profiles, use.Light, func() (*scene.Profile, error) { return l.profile(def) })
	if err != nil {
		label := labelOf("IES light", use.Light, def.Name)
		if def.URI != "" && !isData(def.URI) {
			label = fmt.Sprintf("%.200q", fileName(def.URI))
		}
		return fmt.Errorf("%s: %w", label, err)
	}
	out.Color = surface.Radiance(or(use.Color, [3]float64{1, 1, 1}))
	out.Intensity = surface.Clamp(float64(out.Profile.Peak)*or(use.Multiplier, 1), 0, limit.Brightness)
	return nil
}

func (l *loader) profile(def *image) (_ *scene.Profile, err error) {
	var data []byte
	switch {
	case def.BufferView != nil:
		data, err = l.view(*def.BufferView)
	case isData(def.URI) || def.URI == "":
		data, err = decodeData(def.URI)
	default:
		var path string
		if path, err = l.out.Locate(l.folder, fileName(def.URI)); err == nil {
			data, err = l.out.Read(path)
		}
	}
	if err == nil {
		err = l.spend(len(data))
	}
	if err != nil {
		return nil, err
	}
	p, err := ies.Decode(data)
	if err != nil {
		return nil, err
	}
	return p, l.allocate(4 * len(p.Values))
}
