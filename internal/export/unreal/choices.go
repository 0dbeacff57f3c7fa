package unreal

import (
	"fmt"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// Choice is the GPU memory that an Unreal profile's pages would take with one setting changed.
type Choice struct {
	Setting string // as kiln.toml has it; empty for the profile as it is
	Memory  int64
}

// Choices prices a profile for the bake in a folder, first as it is and then with each other choice. It packs nothing.
func Choices(dir string, profile config.Export) (choices []Choice, err error) {
	bake, err := baked.Open(dir)
	if err != nil {
		return nil, err
	}
	pages, err := pageHeaders(bake)
	if err != nil {
		return nil, err
	}
	e := profile
	price := func(setting string) {
		if o := newLayout(&e, bake); o.check() == nil {
			choices = append(choices, Choice{setting, o.memory(&e, pages)})
		}
		e = profile
	}
	price("")
	try(price, "hq", &e.Unreal.HQ, false, true)
	try(price, "lq", &e.Unreal.LQ, false, true)
	try(price, "bottom", &e.Unreal.Bottom, none, withDirection, withShadow, withAO)
	try(price, "alpha", &e.Unreal.Alpha, none, withAO)
	try(price, "sky_occlusion", &e.Unreal.SkyOcclusion, false, true)
	try(price, "ao_mask", &e.Unreal.AOMask, false, true)
	try(price, "shadow", &e.Unreal.Shadow, false, true)
	if e.Unreal.SkyGroup != "" {
		e.Unreal.SkyGroup = ""
		price("no sky_group")
	}
	try(price, "mips", &e.Mips, false, true)
	try(price, "encoding", &e.Encoding, "png", "astc")
	if e.Encoding == "astc" {
		try(price, "block", &e.Block, "4x4", "6x6", "8x8")
	}
	return choices, nil
}

// try prices each value that a setting does not have already.
func try[T comparable](price func(string), key string, setting *T, values ...T) {
	for _, value := range values {
		if value != *setting {
			*setting = value
			price(fmt.Sprintf("%s = %#v", key, value))
		}
	}
}

func (o layout) memory(e *config.Export, pages []*scene.Page) (total int64) {
	astc, _ := encode.ASTC(e)
	for _, page := range pages {
		for _, shape := range o.Shapes(page.Width, page.Height) {
			for level := 0; level < shape.Levels && (level == 0 || e.Mips); level++ {
				width, height := max(shape.Width>>level, 1), max(shape.Height>>level, 1)
				if o.Compressed {
					total += int64(astc.Bytes(width, height))
				} else {
					total += int64(width * height * encode.TexelBytes(shape.Channels))
				}
			}
		}
	}
	return total
}
