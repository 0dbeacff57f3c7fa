package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/go-gl/mathgl/mgl64"
	encodings "golang.org/x/text/encoding/unicode"

	"kiln/scene"
	"kiln/scene/quality"
)

func mustParse(t testing.TB, file string, sets ...string) *Config {
	t.Helper()
	c, err := parse([]byte(file), sets)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, file)
	}
	return c
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// mentions checks a message for each of some words that are parted by |.
func mentions(t *testing.T, message any, words string) {
	t.Helper()
	for word := range strings.SplitSeq(words, "|") {
		if !strings.Contains(fmt.Sprint(message), word) {
			t.Errorf("%q is missing from: %v", word, message)
		}
	}
}

// options is OptionsOf for one object.
func (c *Config) options(o *scene.Object) (scene.Options, []scene.Warning, error) {
	all, warnings, err := c.OptionsOf([]scene.Object{*o})
	return append(all, scene.Options{})[0], warnings, err
}

const everyTable = `# 灯光设置
scene = {scale = 2, include = ["a/**"], exclude = "./b/", up = "z", light_units = "blender", albedo_boost = 3, emission_scale = 4}
probes = {spacing = 0.0, height = 2, points = [[1, 2, 3]], dering = false, volume_spacing = 5}
maps = {direction = true, ao = true, ao_distance = 2, sky_occlusion = true, shadowmask = "distance", shadow_range = 8}
mixed.mode = "subtractive"
reflections = {per_chunk = true, size = 16}
cache.size = "1.5 GB"
[chunks]
size = 8
context_rings = 2.0
guard_band = 0.5
by = "file"
far_field = false
light_cutoff = 1
locked = ["0_0"]
[lightmap]
texels_per_meter = 0.5
page_size = 256
padding = 3
mip_level = 1
uv2 = "generate"
stitch = false
[trace]
samples = 1e3
bounces = 0
denoise = "off"
method = "path"
noise = 0.02
[sky]
color = [1, 0.5, 2]
image = 'skies\noon.hdr'
intensity = 5
rotation = -90
group = "day"
[gates]
border_seam = "2%"
joint_seam = 0
chart_seam = 0.03
direction_seam = 0.1
shadowmask_seam = 0.2
worst_seam = "4 %"
noise = 0.5
min_coverage = 0.6
min_density = 1
buried = 0.08
gpu_memory = "2k"
bake_memory = 3000000
problems = ["buried"]
`

func TestEveryKeyReachesItsField(t *testing.T) {
	equal(t, mustParse(t, everyTable), &Config{
		Bake: Bake{
			Scale:       2,
			Chunks:      Chunks{Size: 8, ContextRings: 2, GuardBand: 0.5, By: ByFile, LightCutoff: 1},
			Lightmap:    Lightmap{TexelsPerMeter: 0.5, PageSize: 256, Padding: 3, MipLevel: 1, UV2: scene.UV2Generate},
			Trace:       Trace{Samples: 1000, Denoise: "off", PathTrace: true, Noise: 0.02},
			Maps:        Maps{Direction: true, AO: true, SkyOcclusion: true, ShadowDistance: true, AODistance: 2, ShadowRange: 8},
			Probes:      Probes{Height: 2, VolumeSpacing: 5},
			Reflections: Reflections{true, 16},
		},
		Scene:  Scene{[]string{"a/**"}, []string{"b/**"}, "z", "blender", 3, 4, nil, true, true},
		Locked: []string{"0_0"},
		Sky: Sky{
			Given: true, ColorGiven: true, Color: scene.RGB{R: 1, G: 0.5, B: 2}, Image: "skies/noon.hdr",
			Intensity: 5, Rotation: -90, Group: "day", Model: "none",
		},
		MixedMode:   scene.Subtractive,
		CacheSize:   1.5e9,
		Gates:       Gates{0.02, 0, 0.03, 0.1, 0.2, 0.04, 0.5, 0.6, 1, 0.08, 0.005, 2048, 3e6, []quality.ProblemKind{quality.WhollyBuried}},
		probePoints: []mgl64.Vec3{{1, 2, 3}},
	})
}

// savedAs holds the ways in which editors save a file.
var savedAs = map[string]func(string) string{
	"clean":   func(s string) string { return s },
	"notepad": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
	"utf-16le": func(s string) string {
		s, _ = encodings.UTF16(encodings.LittleEndian, encodings.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		return s
	},
	"utf-16be": func(s string) string {
		s, _ = encodings.UTF16(encodings.BigEndian, encodings.UseBOM).NewEncoder().String(s)
		return s
	},
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	untidy := strings.NewReplacer("\n", " \t\n\t", " = ", "\t=\t").Replace(everyTable)
	for _, save := range savedAs {
		equal(t, mustParse(t, save(untidy)), mustParse(t, everyTable))
		_, err := parse([]byte(save("# é\n[trace]\n\nsamples = 0\n")), nil)
		mentions(t, err, "kiln.toml:4:")
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	c, err := Load(dir, nil)
	equal(t, err, nil)
	equal(t, c, Default())
	equal(t, os.Mkdir(filepath.Join(dir, FileName), 0o777), nil)
	_, err = Load(dir, nil)
	mentions(t, err, "not a plain file")
}

func TestSkyKnowsWhatWasGiven(t *testing.T) {
	given := func(c *Config) [2]bool { return [2]bool{c.Sky.Given, c.Sky.ColorGiven} }
	equal(t, given(mustParse(t, "")), [2]bool{false, false})
	equal(t, given(mustParse(t, "[sky]")), [2]bool{true, false})
	equal(t, given(mustParse(t, "", "sky.image=a.hdr")), [2]bool{true, false})
	equal(t, given(mustParse(t, "", "sky.color=[0,0,0]")), [2]bool{true, true})
}

func TestRefusals(t *testing.T) {
	const spot = "[[light]]\ntype = 'spot'\n"
	for file, words := range map[string]string{
		"[trace]\nsmaples = 1":                            `:2:|"smaples"|mean samples?`,
		"[lightmap]\ntexelsPerMetre = 1":                  "mean texels_per_meter?",
		"[sky]\ncolour = 1":                               "mean color?",
		"[sky]\nsamples = 1":                              "under [trace]",
		"[sky]\nzzz = 1":                                  "color, intensity, emit, rotation, group, model, image",
		"\nsamples = 1":                                   ":2:|under [trace]",
		"[[lights]]":                                      ":1:|mean [[light]]?",
		"[light]":                                         "double brackets",
		"[[sky]]":                                         "one table",
		"[trace]\nsamples = 1.5":                          ":2:|trace.samples|whole number from 1 to 65536|1.5",
		"[trace]\nsamples = '8'\nbounces = -1":            `:2:|"8"`,
		"[trace]\ndenoise = false":                        `"builtin", "oidn" or "off"`,
		"[trace]\ndenoise = off":                          ":2:|quotes",
		"[trace]\ndenoise = “off”":                        "straight quotes",
		"[trace]\nsamples = 1\nsamples = 2":               ":3:|once",
		"[trace]\rsamples = 1":                            "CR alone",
		"trace.samples =\u00a01":                          "no-break",
		"# caf\xe9":                                       ":1:|UTF-8",
		"version https://git-lfs.github.com/spec/v1":      "LFS",
		"lightmap.texels_per_meter = 1000000":             "texels_per_meter|at most 1024",
		"lightmap.page_size = 102":                        "multiple of 4|104",
		"[lightmap]\nmip_level = 3\npage_size = 100":      ":3:|multiple of 8",
		"[lightmap]\nmip_level = 4\npage_size = 64":       "no room|128",
		"sky.color = [1, 1]":                              "three numbers",
		`sky.image = "C:\Users\me\sky.hdr"`:               "forward slashes",
		`sky.image = "skies\noon.hdr"`:                    "forward slashes",
		`scene.exclude = ['old\*.glb']`:                   "forward slashes",
		`scene.include = ["C:/levels"]`:                   "project's folder",
		`scene.include = ["a["]`:                          "glob",
		"probes.spacing = 0.001":                          "0 for none",
		"probes.points = [1, 2, 3]":                       "three numbers",
		"reflections.size = 48":                           "32, 64",
		"sky.turbidity = 3":                               `for model = "daylight"|is "none"`,
		"prefab = [{name = 'a', at = 'b'}]":               `for surrounding = "world"|is "sky"`,
		"export = [{target = 'gltf', hq = true}]":         `for target = "unreal"|is "gltf"`,
		"export = [{target = 'gltf'}, {target = 'gltf'}]": "name of its own",
		"export = [{target = 'gltf'}, {target = 'unity', to = 'Export'}]": "overlaps",
		"mixed.mode = 'baked'":                                   "subtractive",
		"sky.group = '../day'":                                   "small letters",
		"sky.group = 'Day'":                                      "small letters",
		"[[reflection]]\nname = 'a'":                             ":1:|needs a position",
		"reflection = [{position = [0, 0, 0], box = [1, 0, 1]}]": "opposite corners",
		"reflection = [{position = [0, 0, 0], box = [[1, 1, 1], [2, 2, 2]]}]": "does not hold",
		"gates.noise = 5":                             `"5%"`,
		"gates.noise = 'nan%'":                        "fraction",
		"gates.problems = ['ugly']":                   "inside-out",
		"cache.size = 4":                              "unit",
		spot + "[[light]]\nintensity = 1":             ":3:|needs a type",
		spot + spot + "size = [1, 1]":                 `:5:|for type = "area"|is "spot"`,
		spot + "direction = [0, 0, 0]":                ":3:|direction",
		spot + "falloff = 'legacy'":                   "needs a range",
		spot + "inner_angle = 50":                     "outer_angle 45",
		"light = [\n{type='spot'},\n{type='lamp'}]":   `:3:|"lamp"`,
		"light = [{type = 'area', up = [0, 2, 0]}]":   "along",
		"[[object]]\nbounce = false":                  "file, name or material",
		"[[object]]\nname = 'a'":                      "sets nothing",
		"[[object]]\nname = 'a'\nchunk = '../b'":      ":3:|letters",
		"[[object]]\nmaterial = 'a'\nrange = 1":       ":3:|no material",
		"[[waiver]]\nobjects = ['a', 'b']":            "reason",
		"[[waiver]]\nobjects = ['a']\nreason = 'why'": "two names",
	} {
		_, err := parse([]byte(file), nil)
		mentions(t, err, "kiln.toml:|"+words)
	}
}

func TestNoKeyTakesWhatIsNotFinite(t *testing.T) {
	for _, table := range new(Config).allTables() {
		for _, name := range table.keys.names() {
			for _, value := range []string{"nan", "inf", "-inf", "1e300", "[1, nan]", "[1, 1, inf]", "2020-01-01", "{}"} {
				_, err := parse(fmt.Appendf(nil, "%s\n%s = %s", table.heading(), name, value), nil)
				mentions(t, err, "kiln.toml:2: "+table.name+"."+name)
			}
		}
	}
}

func TestSets(t *testing.T) {
	c := mustParse(t, "trace.samples = 0", "trace.samples=4", "trace.samples = 16", "trace.denoise=off",
		`sky.image=C:\my skies\a=b.hdr`, "chunks.locked=1_0", "gates.noise=2%", `scene.include=["a", "b"]`, "chunks.far_field=false")
	equal(t, []any{c.Trace.Samples, c.Trace.Bounces, c.Trace.Denoise, c.Sky.Image, c.Locked, c.Gates.Noise, c.Scene.Include, c.Chunks.FarField},
		[]any{16, Default().Trace.Bounces, "off", "C:/my skies/a=b.hdr", []string{"1_0"}, 0.02, []string{"a", "b"}, false})
	for set, words := range map[string]string{
		"samples=1":           "table.key=value",
		"trace.samples":       "table.key=value",
		"trace.samples=":      "whole number",
		"trace.smaples=1":     "mean samples?",
		"trase.samples=1":     "mean [trace]?",
		"light.intensity=1":   "in kiln.toml",
		"scene.exclude=[a,b]": "shell",
	} {
		_, err := parse([]byte("[trace]\nsamples = 1"), []string{set})
		mentions(t, err, "--set "+set+":|"+words)
	}
}

func TestParseSize(t *testing.T) {
	for s, want := range map[string]int64{
		"512MiB": 512 << 20, "1.5 GB": 1.5e9, "2g": 2 << 30, " 1Ti ": 1 << 40, ".5kb": 500, "0": 0, "10B": 10, "1048576": 1 << 20,
	} {
		got, err := ParseSize(s)
		equal(t, []any{s, got, err}, []any{s, want, nil})
	}
	for _, s := range []string{"", "GB", "-1g", "1,5GB", "nan", "512", "1 parsec", "9999999999t"} {
		_, err := ParseSize(s)
		mentions(t, err, "write")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyTable, "trace.samples=1")
	f.Add(someLights+someRules, "sky.color=[1,1,1]")
	f.Add("[trace]\n\"\\u001b[2J\" = '\x1b'", "a.\x1b=")
	f.Fuzz(func(t *testing.T, file, set string) {
		for _, sets := range [][]string{nil, {set}} {
			if _, err := parse([]byte(file), sets); err != nil && strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Errorf("a control character is in %q", err)
			}
		}
	})
}

func FuzzExtras(f *testing.F) {
	f.Add(`{"kiln": {"lightmap_scale": 2, "group": "a", "area_light": {"size": [1, 2]}}, "kiln_probe": 1, "kiln_box": [[0, 0, 0], [1, 1, 1]]}`)
	f.Add(`{"kiln_sky": {"model": "daylight", "turbidity": 4}, "kiln_light_units": "blender", "kiln_prefab": "house", "kiln_mode": "mixed"}`)
	f.Fuzz(func(t *testing.T, extras string) {
		node, c := scene.Object{Transform: mgl64.Ident4()}, Default()
		if json.Unmarshal([]byte(extras), &node.Extras) != nil {
			return
		}
		_, _, asScene := c.ForScene("a.glb", node.Extras)
		_, _, asObject := c.options(&node)
		_, _, asLight := c.Adjust(scene.Light{Extras: node.Extras})
		_, _, asProbe := Marked(&node)
		_, asPanel := AreaLights([]scene.Object{node})
		_, asCopy := c.Placed(&node)
		for _, err := range []error{asScene, asObject, asLight, asProbe, asPanel, asCopy} {
			if err != nil && strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Errorf("a control character is in %q", err)
			}
		}
	})
}
