package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Export is one [[export]]: a folder that holds the bake in the form that an engine loads.
type Export struct {
	Name      string
	Target    string  // "unity", "unreal" or "gltf"
	To        string  // absolute or from the project's folder, with forward slashes
	Encoding  string  // of the light
	Container string  // "exr", "png", "ktx2" or "dds"
	Block     string  // ASTC's, such as "6x6"
	Range     float64 // the brightest light that RGBM or dLDR holds; 0 if it is to be fitted to the bake
	Mips      bool
	Unreal    Unreal

	// The gates. A limit of 0 is off, but Clipped allows no texel at all unless it IsSet.
	StreamRadius                           float64 // metres
	TotalMemory, ChunkMemory, StreamMemory int64   // bytes: in all, a chunk, and loaded at once
	Seam, EncodingError, Clipped           float64

	written map[string]any
}

// IsSet reports whether the profile gives a key, rather than leaving it to its default.
func (e *Export) IsSet(key string) bool { return e.written[key] != nil }

// The ranges that Unity's shaders decode with.
const rgbmRange, dldrRange = 34.493242, 4.59482

var (
	exportTargets = []string{"unity", "unreal", "gltf"}
	lightCodes    = []string{"exr", "rgbm", "dldr", "bc6h", "astc", "astc-rgbm", "astc-dldr"}
	profileName   = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]{0,63}$`)

	// containers lists what can hold each encoding, with the default first.
	containers = map[string][]string{
		"exr": {"exr"}, "rgbm": {"png"}, "dldr": {"png"}, "png": {"png"}, "bc6h": {"ktx2", "dds"},
		"astc": {"ktx2"}, "astc-rgbm": {"ktx2"}, "astc-dldr": {"ktx2"},
	}

	exportKeys = append(keys[Export]{
		newKey("name", filled, func(e *Export) *string { return &e.Name }),
		newKey("target", oneOf(exportTargets...), func(e *Export) *string { return &e.Target }),
		newKey("to", filePath, func(e *Export) *string { return &e.To }),
		newKey("encoding", oneOf(append(slices.Clip(lightCodes), "png")...), func(e *Export) *string { return &e.Encoding }),
		newKey("container", oneOf("ktx2", "dds"), func(e *Export) *string { return &e.Container }),
		newKey("block", oneOf("4x4", "5x5", "6x6", "8x8", "10x10", "12x12"), func(e *Export) *string { return &e.Block }),
		newKey("range", between(1e-12, 1e12), func(e *Export) *float64 { return &e.Range }),
		newKey("mips", boolean, func(e *Export) *bool { return &e.Mips }),
		newKey("stream_radius", between(0, maxMetres), func(e *Export) *float64 { return &e.StreamRadius }),
		newKey("total_memory", byteSize, func(e *Export) *int64 { return &e.TotalMemory }),
		newKey("chunk_memory", byteSize, func(e *Export) *int64 { return &e.ChunkMemory }),
		newKey("stream_memory", byteSize, func(e *Export) *int64 { return &e.StreamMemory }),
		newKey("seam", share, func(e *Export) *float64 { return &e.Seam }),
		newKey("encoding_error", share, func(e *Export) *float64 { return &e.EncodingError }),
		newKey("clipped", share, func(e *Export) *float64 { return &e.Clipped }),
	}, unrealKeys...)
)

// readExports reads every [[export]].
func readExports(top section, name string) ([]Export, error) {
	var seen []Export
	return readList(top, name, func(s section) (Export, error) {
		e, err := readExport(s)
		for i := 0; err == nil && i < len(seen); i++ {
			if strings.EqualFold(seen[i].Name, e.Name) {
				err = s.errorf("name", "two of [[export]] are called %s; give this one a name of its own", show(e.Name))
			} else if a, b := strings.ToLower(seen[i].To)+"/", strings.ToLower(e.To)+"/"; strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
				err = s.errorf("to", "export.to overlaps the folder of %s; give each profile its own", show(seen[i].Name))
			}
		}
		seen = append(seen, e)
		return e, err
	})
}

func readExport(s section) (Export, error) {
	e := Export{Block: "4x4", StreamRadius: 100, Seam: 0.03, Unreal: unrealDefaults, written: s.values}
	if err := read(s, exportKeys, &e); err != nil {
		return e, err
	}
	if !s.has("target") {
		return e, s.errorf("", `[[export]] needs a target; add target = "unity", "unreal" or "gltf"`)
	}
	if !s.has("name") {
		e.Name = e.Target
	}
	if !profileName.MatchString(e.Name) {
		return e, s.errorf("name", "export.name %w", mustBe("up to 64 letters, digits, - and _", e.Name))
	}
	if !s.has("to") {
		e.To = "export/" + e.Name
	}
	e.To = path.Clean(e.To)
	if e.To == "." {
		return e, s.errorf("to", "export.to is the project's own folder; give the export one of its own")
	}
	return e, cmp.Or(refuseUnrealKeys(s, e.Target), e.settleEncoding(s))
}

// settleEncoding fills in what the target implies, and refuses keys that would do nothing.
func (e *Export) settleEncoding(s section) error {
	allowed, usual := lightCodes, "exr"
	if e.Target == "unreal" {
		allowed, usual = []string{"png", "astc"}, "png"
	} else if e.Target == "gltf" && s.has("range") {
		usual = "rgbm"
	}
	if !s.has("encoding") {
		e.Encoding = usual
	}
	holders := containers[e.Encoding]
	if !s.has("container") {
		e.Container = holders[0]
	}
	if !s.has("mips") {
		e.Mips = e.Container == "ktx2" || e.Container == "dds" || e.Target == "unreal"
	}
	fixed := map[string]float64{"rgbm": rgbmRange, "dldr": dldrRange}[strings.TrimPrefix(e.Encoding, "astc-")]
	if !s.has("range") && e.Target == "unity" {
		e.Range = fixed
	}
	switch {
	case !slices.Contains(allowed, e.Encoding):
		return s.errorf("encoding", "the %s target has no encoding %s; use %s", e.Target, show(e.Encoding), series(allowed, "or"))
	case !slices.Contains(holders, e.Container):
		return s.errorf("container", "encoding %s is always in %s files; leave container out", show(e.Encoding), holders[0])
	case s.has("block") && !strings.HasPrefix(e.Encoding, "astc"):
		return s.errorf("block", "export.block is for ASTC, not for %s; leave it out", show(e.Encoding))
	case s.has("range") && fixed == 0:
		return s.errorf("range", "export.range is for RGBM and dLDR, not for %s; leave it out", show(e.Encoding))
	case e.Range != fixed && e.Target == "unity":
		return s.errorf("range", `Unity's shaders fix the range at %s; leave range out, or use encoding "exr", "bc6h" or "astc"`, decimal(fixed))
	}
	return nil
}

// Profile returns the [[export]] of that name, or else a plain one for that target, with sets of the
// form export.key=value laid over it.
func (c *Config) Profile(name string, sets []string) (Export, error) {
	values, names := map[string]any{"target": name}, slices.Clone(exportTargets)
	for _, e := range c.Exports {
		if e.Name == name {
			values = maps.Clone(e.written)
			values["name"] = name
		}
		if !slices.Contains(names, e.Name) {
			names = append(names, e.Name)
		}
	}
	if !slices.Contains(names, name) {
		return Export{}, fmt.Errorf("there is no target or profile %s; give %s", show(name), series(names, "or"))
	}
	d := &document{sets: map[string]string{}}
	for _, set := range sets {
		setting, word, ok := strings.Cut(set, "=")
		setting = strings.TrimSpace(setting)
		if !ok {
			return Export{}, fmt.Errorf("--set %s: write export.key=value, as in export.encoding=bc6h", printable(set))
		}
		name := strings.TrimPrefix(setting, "export.")
		values[name], d.sets[setting] = setValue(nil, strings.TrimSpace(word)), set
		if name == "to" || name == "name" {
			values[name] = word // 2026 is a folder, not a number
		}
	}
	return readExport(section{d, "export", "export", values})
}
