package export

import (
	"fmt"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/export/unreal"
)

// Choice is the GPU memory that an Unreal profile's pages would take with one setting changed.
type Choice struct {
	Setting string // as kiln.toml has it; empty for the profile as it is
	Memory  int64
}

// UnrealChoices prices a profile for the bake in a folder, first as it is and then with each other choice.
// It packs nothing.
func UnrealChoices(dir string, profile config.Export) ([]Choice, error) {
	source, err := baked.Open(dir)
	if err != nil {
		return nil, err
	}
	pages, err := bakedPages(dir, source)
	if err != nil {
		return nil, err
	}
	var choices []Choice
	channels := shadowChannels(source)
	for _, v := range variants(profile) {
		if layout := layoutOf(v.Unreal, channels); layout.Check() == nil {
			choices = append(choices, Choice{v.setting, v.memory(layout, pages)})
		}
	}
	return choices, nil
}

type variant struct {
	config.Export
	setting string
}

func variants(profile config.Export) []variant {
	all, v := []variant{{Export: profile}}, profile
	add := func(key string, value any) {
		if v.Unreal != profile.Unreal || v.Encoding != profile.Encoding || v.Block != profile.Block || v.Mips != profile.Mips {
			all = append(all, variant{v, fmt.Sprintf("%s = %#v", key, value)})
		}
		v = profile
	}
	flip := func(key string, on *bool) { *on = !*on; add(key, *on) }
	try := func(key string, into *string, words ...string) {
		for _, *into = range words {
			add(key, *into)
		}
	}
	flip("hq", &v.Unreal.HQ)
	flip("lq", &v.Unreal.LQ)
	try("bottom", &v.Unreal.Bottom, unreal.Bottoms...)
	try("alpha", &v.Unreal.Alpha, unreal.Alphas...)
	flip("sky_occlusion", &v.Unreal.SkyOcclusion)
	flip("ao_mask", &v.Unreal.AOMask)
	flip("shadow", &v.Unreal.Shadow)
	if v.Unreal.SkyGroup != "" {
		v.Unreal.SkyGroup = ""
		all, v = append(all, variant{v, "no sky_group"}), profile
	}
	flip("mips", &v.Mips)
	try("encoding", &v.Encoding, "png", "astc")
	if isASTC(&profile) {
		try("block", &v.Block, "4x4", "6x6", "8x8")
	}
	return all
}

func (v *variant) memory(layout unreal.Options, pages []bakedPage) (total int64) {
	for _, page := range pages {
		for _, shape := range layout.Shapes(page.Width, page.Height) {
			for level := 0; level < shape.Levels && (level == 0 || v.Mips); level++ {
				total += TextureBytes(&v.Export, max(shape.Width>>level, 1), max(shape.Height>>level, 1), shape.Channels)
			}
		}
	}
	return total
}
