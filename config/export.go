package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"kiln/internal/base/plain"
)

// Export is one [[export]]: a folder that holds the bake in the form that an engine loads.
type Export struct {
	Name, Target    string
	To              string // absolute or from the project's folder, with forward slashes
	Scenario        string // the one to write; with none, all if the target can switch between them, or else the first
	Encoding, Block string
	Container       string  // "exr", "png", "ktx2", "dds" or "res"
	Range           float64 // 0 if it is to be fitted to the bake
	Mips            bool
	ChunksOnly      bool // no file of the whole world is written
	Unreal          Unreal

	// The gates. A limit of 0 is off, but Clipped allows no texel at all unless it IsSet.
	StreamRadius                           float64
	TotalMemory, ChunkMemory, StreamMemory int64
	Seam, EncodingError, Clipped           float64

	written map[string]any
}

// Unreal holds the keys of an [[export]] that only the unreal target has.
type Unreal struct {
	HQ, LQ, SkyOcclusion, AOMask, Shadow bool
	Bottom, Alpha, SkyGroup, Debug       string
}

// IsSet reports whether the profile gives a key, rather than leaving it to its default.
func (e *Export) IsSet(key string) bool { return e.written[key] != nil }

// target is what settings must know of an engine. The rest is in its package under internal/export.
type target struct {
	encodings []string           // the default first
	mips      bool               // whether they are on by default in any container
	noMips    bool               // whether they cannot be had
	ranges    map[string]float64 // of RGBM and dLDR, if its shaders fix them
	keys      func(*Export) keys // its own, if it has any
}

var targets = map[string]target{
	"glb":    {encodings: []string{"rgbd"}, noMips: true, keys: glbKeys},
	"gltf":   {encodings: hdrEncodings},
	"godot":  {encodings: []string{"half"}, noMips: true},
	"unity":  {encodings: hdrEncodings, ranges: map[string]float64{"rgbm": 34.493242, "dldr": 4.59482}},
	"unreal": {encodings: []string{"png", "astc"}, mips: true, keys: unrealKeys},
}

// TargetNames lists the engines that can be exported for.
var TargetNames = slices.Sorted(maps.Keys(targets))

var (
	hdrEncodings = []string{"exr", "rgbm", "dldr", "bc6h", "astc", "astc-rgbm", "astc-dldr"}

	// containers lists what can hold each encoding, the default first.
	containers = map[string][]string{
		"exr": {"exr"}, "rgbm": {"png"}, "dldr": {"png"}, "png": {"png"}, "bc6h": {"ktx2", "dds"},
		"astc": {"ktx2"}, "astc-rgbm": {"ktx2"}, "astc-dldr": {"ktx2"}, "rgbd": {"png"}, "half": {"res"},
	}

	profileName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]{0,63}$`)
)

func (c *Config) exportTable() table {
	e := &Export{}
	ks := keys{
		newKey(&e.Target, "target", nil, oneOf(TargetNames...)).
			required("a target; add target = " + series(quoted(TargetNames), "or")).doc("The engine to export for."),
		newKey(&e.Name, "name", nil, filled).doc("Its name in commands and messages. The default is the target."),
		newKey(&e.To, "to", nil, filePath).
			doc("Its own folder, `export/NAME` by default. Kiln deletes only its own files there."),
		newKey(&e.Scenario, "scenario", nil, scenarioName).
			doc("The one scenario to write. By default `gltf` and `unity` get them all, and the others the first."),
		newKey(&e.Encoding, "encoding", nil, oneOf(slices.Sorted(maps.Keys(containers))...)).
			doc("How the light is stored. The default is `png` for Unreal, `rgbd` for `glb`, `half` for Godot " +
				"and otherwise `exr`, or `rgbm` for a glTF export that gives a `range`."),
		newKey(&e.Container, "container", nil, oneOf("ktx2", "dds")).
			doc("The file format for BC6H. The default is `ktx2`, which the Unity package reads."),
		newKey(&e.Block, "block", "4x4", oneOf("4x4", "5x5", "6x6", "8x8", "10x10", "12x12")).
			doc("The block size for ASTC."),
		newKey(&e.Range, "range", nil, between(1e-12, 1e12)).
			doc("The brightest light that RGBM or dLDR holds. By default it is fitted to the bake. Unity fixes it."),
		newKey(&e.Mips, "mips", nil, boolean).
			doc("Whether to write mip levels. They are on by default in KTX2 and DDS files, and for Unreal."),
		newKey(&e.StreamRadius, "stream_radius", 100, between(0, maxMetres)).
			doc("How far from the viewer chunks stay loaded, in metres."),
		newKey(&e.TotalMemory, "total_memory", 0, byteSize).doc("Gate on the GPU memory of all chunks and prefabs."),
		newKey(&e.ChunkMemory, "chunk_memory", 0, byteSize).doc("Gate on the GPU memory of any one of them."),
		newKey(&e.StreamMemory, "stream_memory", 0, byteSize).
			doc("Gate on the GPU memory of the worst set within `stream_radius`."),
		newKey(&e.Seam, "seam", 0.03, fraction).
			doc("Gate on what encoding adds to any chunk's seams. " +
				"Unreal and `glb` allow one byte's step if that is more."),
		newKey(&e.EncodingError, "encoding_error", 0, fraction).doc("Gate on any chunk's encoding error."),
		newKey(&e.Clipped, "clipped", nil, fraction).
			doc("Gate on the fraction of any chunk's texels too bright to encode. By default none may clip."),
	}
	for _, name := range TargetNames {
		if own := targets[name].keys; own != nil {
			for _, k := range own(e) {
				ks = append(ks, k.onlyFor("target", name))
			}
		}
	}
	return table{name: "export", keys: ks, next: c.exportTable, finish: func(s section) error {
		e.written = s.values
		err := cmp.Or(e.settleFolder(s, c.Exports), e.settleEncoding(s))
		c.Exports = append(c.Exports, *e)
		return err
	}}
}

func glbKeys(e *Export) keys {
	return keys{
		newKey(&e.ChunksOnly, "chunks_only", false, boolean).
			doc("Leaves out `world.glb`, for a world that is too large for one file."),
	}
}

func unrealKeys(e *Export) keys {
	u := &e.Unreal
	return keys{
		newKey(&u.HQ, "hq", true, boolean).doc("Writes the high-quality set: RGB colour, and log luminance in alpha."),
		newKey(&u.LQ, "lq", true, boolean).doc("Writes the low-quality set, logarithmic RGB. One set must be on."),
		newKey(&u.Bottom, "bottom", "none", oneOf("none", "direction", "shadow", "ao")).
			doc("What lies under the colour, in a texture twice as tall. `direction` and `ao` need that map."),
		newKey(&u.Alpha, "alpha", "none", oneOf("none", "ao")).
			doc("What the low-quality set holds in its alpha. `ao` needs `[maps] ao`."),
		newKey(&u.SkyOcclusion, "sky_occlusion", false, boolean).
			doc("Writes a texture of the bent normal and sky visibility. It needs `[maps] sky_occlusion`."),
		newKey(&u.AOMask, "ao_mask", false, boolean).doc("Writes a one-channel AO texture. It needs `[maps] ao`."),
		newKey(&u.Shadow, "shadow", false, boolean).
			doc("Writes a texture of mixed lights' shadows, with as many channels as they use."),
		newKey(&u.SkyGroup, "sky_group", nil, groupName).
			doc("A light group, usually the sky's, that gets its own texture beside each set, so it can be tinted."),
		newKey(&u.Debug, "debug", "none", oneOf("none", "allocations", "flat")).
			doc("Replaces the light. `allocations` paints each object's rectangle green with a red border of " +
				"two texels. `flat` gives each page one colour."),
	}
}

// settleFolder fills in the name and the folder, which must differ from those of the other exports.
func (e *Export) settleFolder(s section, others []Export) error {
	e.Name = cmp.Or(e.Name, e.Target)
	if !profileName.MatchString(e.Name) {
		return s.errorf("name", "export.name %w", mustBe("up to 64 letters, digits, - and _", e.Name))
	}
	if !s.has("to") {
		e.To = "export/" + e.Name
	}
	e.To = path.Clean(e.To)
	if e.To == "." {
		return s.errorf("to", "export.to is the project's own folder; give the export one of its own")
	}
	for _, other := range others {
		a, b := strings.ToLower(other.To)+"/", strings.ToLower(e.To)+"/"
		switch {
		case strings.EqualFold(other.Name, e.Name):
			return s.errorf("name", "two of [[export]] are called %s; give this one a name of its own", show(e.Name))
		case strings.HasPrefix(a, b) || strings.HasPrefix(b, a):
			return s.errorf("to", "export.to overlaps the folder of %s; give each profile its own", show(other.Name))
		}
	}
	return nil
}

func (e *Export) checkScenario(s section, names []string) error {
	switch {
	case e.Scenario == "" || slices.Contains(names, e.Scenario):
		return nil
	case names == nil:
		return s.errorf("scenario", "there is no scenario %s; add a [[scenario]] of that name", show(e.Scenario))
	}
	return s.errorf("scenario", "there is no scenario %s; give %s", show(e.Scenario), series(quoted(names), "or"))
}

// settleEncoding fills in what the target implies, and refuses keys that would do nothing.
func (e *Export) settleEncoding(s section) error {
	t := targets[e.Target]
	allowed := t.encodings
	if s.has("range") && t.ranges == nil && slices.Contains(allowed, "rgbm") {
		e.Encoding = cmp.Or(e.Encoding, "rgbm")
	}
	e.Encoding = cmp.Or(e.Encoding, allowed[0])
	holders := containers[e.Encoding]
	e.Container = cmp.Or(e.Container, holders[0])
	if !s.has("mips") {
		e.Mips = e.Container == "ktx2" || e.Container == "dds" || t.mips
	}
	code := strings.TrimPrefix(e.Encoding, "astc-")
	fixed := t.ranges[code]
	e.Range = cmp.Or(e.Range, fixed)
	switch {
	case !slices.Contains(allowed, e.Encoding):
		return s.errorf("encoding", "the %s target has no encoding %q; use %s",
			e.Target, e.Encoding, series(allowed, "or"))
	case !slices.Contains(holders, e.Container):
		return s.errorf("container", "encoding %q is always in %s files; leave container out", e.Encoding, holders[0])
	case e.Mips && t.noMips:
		return s.errorf("mips", "the %s target has no mips; leave mips out", e.Target)
	case s.has("block") && !strings.HasPrefix(e.Encoding, "astc"):
		return s.errorf("block", "export.block is for ASTC, not for %q; leave it out", e.Encoding)
	case s.has("range") && code != "rgbm" && code != "dldr":
		return s.errorf("range", "export.range is for RGBM and dLDR, not for %q; leave it out", e.Encoding)
	case fixed != 0 && e.Range != fixed:
		return s.errorf("range", `%s's shaders fix the range at %s; leave range out, `+
			`or use encoding "exr", "bc6h" or "astc"`, strings.ToUpper(e.Target[:1])+e.Target[1:], decimal(fixed))
	}
	return nil
}

// Profile returns the [[export]] of that name, or else a plain one for that target, with sets of the
// form export.key=value laid over it.
func (c *Config) Profile(name string, sets []string) (Export, error) {
	values, names := map[string]any{"target": name}, slices.Clone(TargetNames)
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
	var alone Config
	t, d := alone.exportTable(), &document{sets: map[string]string{}}
	for _, set := range sets {
		setting, word, ok := strings.Cut(set, "=")
		if !ok {
			return Export{}, fmt.Errorf("--set %s: write export.key=value, as in export.encoding=bc6h", plain.Text(set))
		}
		name := strings.TrimPrefix(strings.TrimSpace(setting), "export.")
		values[name] = setValue(nil, strings.TrimSpace(word))
		if name == "to" || name == "name" || name == "scenario" {
			values[name] = word // 2026 is a folder, not a number
		}
		d.sets[strings.TrimSpace(setting)] = set
	}
	s := section{d, t.name, values}
	if err := t.read(s); err != nil {
		return Export{}, err
	}
	return alone.Exports[0], alone.Exports[0].checkScenario(s, c.ScenarioNames())
}
