package config

import (
	"maps"
	"math"
	"reflect"
	"strings"
	"testing"
)

// changes gives each setting that a stage reads another value, and names that stage.
var changes = map[Stage]string{
	StagePlan: `scene.scale=2 scene.up=z scene.light_units=blender scene.albedo_boost=2 scene.emission_scale=2 chunks.size=8
		chunks.by=file chunks.context_rings=2 chunks.guard_band=1 chunks.far_field=false chunks.light_cutoff=1
		lightmap.texels_per_meter=1 lightmap.uv2=keep mixed.mode=indirect`,
	StageLayout: "lightmap.page_size=512 lightmap.padding=3 lightmap.mip_level=1",
	StageLight: `trace.samples=9 trace.bounces=1 trace.method=path trace.noise=0.1 maps.direction=true maps.ao=false
		maps.ao_distance=2 maps.sky_occlusion=true`,
	StageProbes: "probes.spacing=1 probes.height=1 probes.volume_spacing=1 reflections.per_chunk=true reflections.size=8",
	StageFilter: "trace.denoise=off maps.shadowmask=visibility maps.shadow_range=2",
	StageStitch: "lightmap.stitch=false probes.dering=false",
	noStage:     "gates.noise=0.5 cache.size=0 chunks.locked=0_0 sky.intensity=2",
}

func TestASettingChangesOnlyItsStagesHashAndItsOwnValue(t *testing.T) {
	const file = "maps = {ao = true, shadowmask = 'distance'}"
	before := mustParse(t, file)
	for stage, sets := range changes {
		for set := range strings.FieldsSeq(sets) {
			after := mustParse(t, file, set)
			equal(t, after.Check(), nil)
			for other := StagePlan; other <= StageStitch; other++ {
				if changed := before.Hash(other) != after.Hash(other); changed != (other == stage && stage > StagePlan) {
					t.Errorf("%s changes the hash of stage %d: %v", set, other, changed)
				}
			}
			want, got := before.Values(), after.Values()
			if name, value, _ := strings.Cut(set, "="); stage != noStage {
				equal(t, strings.Trim(got[name], `"`), value)
				want[name] = got[name]
			}
			equal(t, got, want)
		}
	}
}

func TestASettingThatIsTurnedOffDoesNotCount(t *testing.T) {
	c := mustParse(t, "maps = {ao_distance = 2, shadow_range = 8}\ntrace.noise = -0.0")
	equal(t, c.Hash(StageLight), Default().Hash(StageLight))
	equal(t, c.Hash(StageFilter), Default().Hash(StageFilter))
	equal(t, c.Values(), Default().Values())
}

// A field of Bake with no declaration, or with no stage, would be left out of hashes and of Check.
func TestEveryFieldOfBakeIsDeclaredAndChecked(t *testing.T) {
	c := Default()
	var visit func(name string, field reflect.Value)
	visit = func(name string, field reflect.Value) {
		if field.Kind() == reflect.Struct {
			for i := range field.NumField() {
				visit(name+"."+field.Type().Field(i).Name, field.Field(i))
			}
			return
		}
		c.Bake = mustParse(t, "maps = {ao = true, shadowmask = 'distance'}").Bake
		before := c.Values()
		switch {
		case field.Kind() == reflect.Array:
			field.Index(0).SetFloat(math.NaN())
		case field.CanFloat():
			field.SetFloat(math.NaN())
		case field.CanInt():
			field.SetInt(-2)
		case field.CanUint():
			field.SetUint(99)
		case field.Kind() == reflect.Bool:
			field.SetBool(!field.Bool())
		default:
			field.SetString("nonsense")
		}
		if maps.Equal(before, c.Values()) || (c.Check() == nil) != (field.Kind() == reflect.Bool) {
			t.Errorf("%s is not declared with a stage, or Check is wrong about it: %v", name, c.Check())
		}
	}
	visit("Bake", reflect.ValueOf(&c.Bake).Elem())

	c = Default()
	c.Lightmap.PageSize = 102
	mentions(t, c.Check(), "lightmap.page_size|multiple of 4")
}

// Hash sees only Bake, so a hashed setting must be stored there.
func TestHashedSettingsAreInBake(t *testing.T) {
	c := Default()
	onlyBake := (&Config{Bake: c.Bake}).tables()
	for i, table := range c.tables() {
		for j, k := range table.keys {
			if k.stage > StagePlan {
				equal(t, onlyBake[i].keys[j].load(), k.load())
			}
		}
	}
}

func TestEveryKeyIsDescribedAndHasAValidDefault(t *testing.T) {
	for _, table := range new(Config).allTables() {
		for _, k := range table.keys {
			if !strings.HasSuffix(k.description, ".") {
				t.Errorf("%s.%s needs a description that ends in a full stop", table.name, k.name)
			}
			if k.byDefault != nil {
				equal(t, k.set(k.byDefault), nil)
			}
		}
	}
}
