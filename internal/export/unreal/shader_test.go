package unreal

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kiln/internal/base/testtool"
	"kiln/probe"
	"kiln/scene"
)

const (
	bakedSky = "vec3(0.3, 0.5, 0.9)"
	asBaked  = "vec4(kilnShade(light, kilnAsBaked()), 1)"
	changed  = "vec4(kilnShade(light, kilnLook(vec3(1, 0.5, 0.25), 2.0, vec3(0.5, 0.25, 0), 0.8)), 1)"
)

// change is what the look in changed should do.
func change(rest, sky scene.RGB, ao float32) scene.RGB {
	occluded := 0.8 * (1 - ao)
	return rest.Add(sky.Mul(scene.RGB{R: 2, G: 1, B: 0.5})).Mul(scene.Grey(1-occluded).AddScaled(scene.RGB{R: 0.5, G: 0.25}, occluded))
}

// decoding returns the calls that docs/guide/unreal.md gives for a layout.
func decoding(p *packedPage, set string, o layout) string {
	s, upper := *p.set(set), strings.ToUpper(set)
	direction, sky := cmp.Or(s.Direction, &scaleAdd{}), cmp.Or(s.Sky, &scaleAdd{})
	code := fmt.Sprintf("KilnSet vectors = KilnSet(%s); vec4 top = texture(%s, uv), bottom; vec3 bent;\n",
		glsl(s.Color.Scale, s.Color.Add, direction.Scale, direction.Add, sky.Scale, sky.Add), set)
	add := func(wanted bool, statement string) {
		if wanted {
			code += statement + ";\n"
		}
	}
	add(o.Bottom != none, fmt.Sprintf("kilnSampleHalves(%s, uv, vec3(%d, %d, %d), top, bottom)", set, p.Size[0], p.Size[1], p.Size[2]))
	add(true, "KilnLight light = kilnDecode"+upper+map[string]string{
		none: "(top, vectors)", withDirection: "Direction(top, bottom, vectors, normal)",
		withShadow: "Shadow(top, bottom, vectors)", withAO: "AO(top, bottom, vectors)",
	}[o.Bottom])
	add(o.Alpha == withAO && set == lq, "light = kilnWithAlphaAO(light, top)")
	add(o.AOMask, "light = kilnWithAOMask(light, texture(ao_mask, uv))")
	add(o.Shadow, "light = kilnWithShadow(light, texture(shadow, uv))")
	add(o.SkyGroup != "", "light = kilnWithSky"+upper+"(light, texture("+set+"_sky, uv), vectors)")
	add(o.SkyOcclusion, "light = kilnWithSkyOcclusion(light, texture(sky_occlusion, uv), "+bakedSky+")")
	add(o.SkyOcclusion, "bent = kilnSwapAxes(kilnBentNormal(texture(sky_occlusion, uv)))")
	return code
}

func layoutJob(t *testing.T, set string, o layout) job {
	p := mustPack(t, testChunk(), o)
	j := newJob(t, testWidth, testHeight, p.Textures, decoding(p, set, o), asBaked, changed, "kilnShadow(light, 1.0)", "vec4(bent, 1)")
	j.check = func(t *testing.T, got [][]vector) {
		limit, measured := map[string]float32{hq: 0.03, lq: 0.045}[set], decoded(p, set)
		for i := range testWidth * testHeight {
			s, sky, ao, shadow := surfaceAt(i), scene.RGB{}, float32(1), vector{1, 1, 1, 1}
			if o.SkyGroup != "" || o.SkyOcclusion {
				sky = s.sky
			}
			if o.Bottom == withAO || o.AOMask || o.Alpha == withAO && set == lq {
				ao = s.ao
			}
			if o.hasShadow() {
				shadow = s.shadow
			}
			light, want := rgb(got[0][i]), change(s.light().Sub(sky), sky, ao)
			switch bent := rgb(got[3][i]); {
			case miss(light, s.light()) > limit, miss(light, measured.Pix[i]) > 0.015:
				t.Fatalf("texel %d is %v; it was baked as %v and is measured as %v", i, light, s.light(), measured.Pix[i])
			case miss(rgb(got[1][i]), want) > 2*limit:
				t.Fatalf("texel %d is changed to %v, want %v", i, got[1][i], want)
			case abs(got[2][i][0]-shadow[0])+abs(got[2][i][1]-shadow[1])+abs(got[2][i][2]-shadow[2])+abs(got[2][i][3]-shadow[3]) > 0.016:
				t.Fatalf("texel %d has shadows %v, want %v", i, got[2][i], shadow)
			case o.SkyOcclusion && s.bent.Dot(scene.Vec3{X: bent.R, Y: bent.G, Z: bent.B}) < 0.999:
				t.Fatalf("texel %d has the bent normal %v, want %v", i, bent, s.bent)
			}
		}
	}
	return j
}

// bumpJob turns every normal straight up, which is Unreal's z, and wants what first-order harmonics give.
func bumpJob(t *testing.T) job {
	o := options(func(o *layout) { o.Bottom = withDirection })
	p := mustPack(t, testChunk(), o)
	j := newJob(t, testWidth, testHeight, p.Textures, "normal = vec3(0, 0, 1);"+decoding(p, hq, o), asBaked)
	j.check = func(t *testing.T, got [][]vector) {
		for i, texel := range got[0] {
			s := surfaceAt(i)
			want := s.light().Scale(max(1+2*s.towards.Y, 0) / (1 + 2*s.towards.Dot(s.normal)))
			if miss(rgb(texel).Add(s.light()), want.Add(s.light())) > 0.01 {
				t.Fatalf("texel %d is %v, want %v", i, texel, want)
			}
		}
	}
	return j
}

// distantJob draws an evenly lit page small, so that a filter at its edges would reach the other half.
func distantJob(t *testing.T, width, height int) job {
	chunk, o := testChunk(), options(func(o *layout) { o.Bottom = withAO })
	page := chunk.Pages[0]
	for i := range page.Pix {
		page.Pix[i], page.Maps[1].Pix[i].R = scene.Grey(0.5), 0.81
	}
	page.Pix[0], page.Coverage[0] = scene.Grey(50), scene.Padding // so that the range is wide
	p := mustPack(t, chunk, o)
	j := newJob(t, width, height, p.Textures, decoding(p, lq, o), "vec4(light.rest, light.ao)")
	j.check = func(t *testing.T, got [][]vector) {
		for i, texel := range got[0] {
			if miss(rgb(texel), scene.Grey(0.5)) > 0.02 || abs(texel[3]-0.81) > 0.01 {
				t.Fatalf("pixel %d is %v", i, texel)
			}
		}
	}
	return j
}

func probeJob(t *testing.T, o layout) job {
	baked := testProbe()
	p, err := packProbes(&scene.Chunk{Probes: &probe.Set{Probes: []probe.Probe{baked}}}, testGroups, o)
	if err != nil {
		t.Fatal(err)
	}
	row := func(v [7][4]float32) string {
		return "KilnProbe(" + glsl(v[0], v[1], v[2], v[3], v[4], v[5], v[6]) + ")"
	}
	code := "KilnLight light = kilnWithProbeAO(kilnDecodeProbe(" + row(p.Light[0]) + ", normal), " + row(p.Openness[0]) + ", normal);"
	limit := float32(0.001)
	if o.SkyGroup != "" {
		code += "light = kilnWithProbeSky(light, " + row(p.Sky[0]) + ", normal);"
	} else {
		code += "light = kilnWithProbeSkyOcclusion(light, " + row(p.Openness[0]) + ", normal, " + bakedSky + ");"
		limit = 0.15 // 66 directions place the horizon only roughly
	}
	j := newJob(t, testWidth, testHeight, nil, code, asBaked, changed)
	j.check = func(t *testing.T, got [][]vector) {
		open := openness(baked.Reach, o.AODistance)
		for i := range got[0] {
			along := func(sh *probe.SH) scene.RGB {
				c := sh.Evaluate(surfaceAt(i).normal.Wide())
				return scene.RGB{R: c[0], G: c[1], B: c[2]}
			}
			want := change(along(&baked.Groups[0]), along(&baked.Groups[1]), min(along(&open).R, 1))
			if miss(rgb(got[0][i]), along(&baked.Light)) > 0.002 || miss(rgb(got[1][i]), want) > limit+0.002 {
				t.Fatalf("normal %d has %v and then %v, want %v and %v", i, got[0][i], got[1][i], along(&baked.Light), want)
			}
		}
	}
	return j
}

func TestShippedGLSLInChromium(t *testing.T) {
	jobs := map[string]job{
		"normal map": bumpJob(t), "between two mips": distantJob(t, 8, 11), "past the last mip": distantJob(t, 1, 4),
		"probe with a sky group": probeJob(t, options(func(o *layout) { o.SkyGroup, o.AOMask = "day", true })),
		"probe with occlusion":   probeJob(t, options(func(o *layout) { o.SkyOcclusion = true })),
	}
	for _, o := range layouts() {
		for _, set := range o.sets() {
			jobs[fmt.Sprintf("%s,bottom=%s,alpha=%s,textures=%v,sky_group=%s", set, o.Bottom, o.Alpha, o.AOMask, o.SkyGroup)] = layoutJob(t, set, o)
		}
	}
	runInChromium(t, jobs)
}

func TestGlslangAcceptsBothLanguages(t *testing.T) {
	const body = `{
		vec4 top, bottom;
		kilnSampleHalves(%s, kilnPageUV(uv, scaleOffset), size, top, bottom);
		%s vec4(kilnShade(kilnDecodeHQDirection(top, bottom, vectors, size), kilnAsBaked()), 1.0);
	}`
	const uniforms = "uniform vec4 scaleOffset; uniform vec3 size; uniform KilnSet vectors;\n"
	dir := t.TempDir()
	for _, version := range []string{"330 core", "300 es\nprecision highp float;"} {
		source := "#version " + version + "\n" + shipped(t, "KilnLightmap.glsl") + uniforms +
			"uniform sampler2D lightmap; in vec2 uv; out vec4 color; void main() " + fmt.Sprintf(body, "lightmap", "color =")
		testtool.Run(t, "glslangValidator", writeFile(t, filepath.Join(dir, "test.frag"), source))
	}
	source := shipped(t, "KilnLightmap.ush") + asHLSL(uniforms+
		"Texture2D lightmap; SamplerState filtering; vec4 main(vec2 uv : TEXCOORD0) : SV_Target "+fmt.Sprintf(body, "lightmap, filtering", "return"))
	testtool.Run(t, "glslangValidator", "-D", "-V", "-S", "frag", "-e", "main", "--keep-uncalled", "--auto-map-bindings",
		"-o", filepath.Join(dir, "test.spv"), writeFile(t, filepath.Join(dir, "test.hlsl"), source))
}

func asHLSL(glsl string) string {
	return strings.ReplaceAll(regexp.MustCompile(`\bvec([234])\b`).ReplaceAllString(glsl, "float$1"), "mix(", "lerp(")
}

// No browser runs HLSL, so it is held to the GLSL that one does.
func TestBothLanguagesDecodeAlike(t *testing.T) {
	const start = "// ---- Decoding"
	_, glsl, found := strings.Cut(shipped(t, "KilnLightmap.glsl"), start)
	if _, hlsl, _ := strings.Cut(shipped(t, "KilnLightmap.ush"), start); !found || hlsl != asHLSL(glsl) {
		t.Error("KilnLightmap.ush and KilnLightmap.glsl differ in more than names")
	}
}
