package config

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kiln/scene"
)

const (
	maxLODLevel = 99
	// lumensPerWatt is what Blender's exporter multiplies lights by, but not emitters.
	lumensPerWatt = 683
)

var (
	// chunkID reads a name that is safe as a folder's. An empty one takes a pin away.
	chunkID = matching(regexp.MustCompile(`^[A-Za-z0-9_-]{0,64}$`), `up to 64 letters, digits, - and _, such as "2_-1"`)

	objectControlNames = objectControls(new(scene.Options)).names()
	lightControlNames  = lightControls(new(scene.Light)).names()
)

// objectControls are what rules and extras can set on an object.
func objectControls(o *scene.Options) keys {
	return keys{
		newKey(&o.LightmapScale, "lightmap_scale", 1, positive(1024)).doc("Multiplies the object's texel density."),
		newKey(&o.Receive, "receive", "lightmap",
			enum[scene.Receive]("lightmap", "probes", "nothing", "vertices")).
			doc("Where its light comes from. With `probes` it gets no lightmap, " +
				"and the engine lights it from probes. With `vertices` its light is baked at each vertex."),
		newKey(&o.CastShadows, "cast_shadows", true, flag).
			doc("Whether it blocks light. Writing `true` also stops Kiln from taking it for a bulb, a sky dome, " +
				"an outline or a collider."),
		newKey(&o.Bounce, "bounce", true, flag).doc("Whether it reflects light onto other objects."),
		newKey(&o.UV2, "uv2", nil, uv2Choice).doc("Replaces `[lightmap] uv2`."),
		newKey(&o.AlbedoBoost, "albedo_boost", nil, narrow(albedoBoost)).doc("Replaces `[scene] albedo_boost`."),
		newKey(&o.EmissionScale, "emission_scale", nil, narrow(emissionScale)).
			doc("Replaces `[scene] emission_scale`."),
		newKey(&o.LODGroup, "lod_group", nil, text).
			doc("Objects in one file with the same group are levels of detail of one thing. " +
				"Each level is lit as if the others were absent. Empty text means no group."),
		newKey(&o.LODLevel, "lod_level", nil, whole(0, maxLODLevel)).
			doc("Its level of detail. The rest of the world sees level 0."),
		newKey(&o.Chunk, "chunk", nil, chunkID).
			doc("Pins it to a chunk, named by up to 64 letters, digits, `-` and `_`. Empty text removes a pin."),
		newKey(&o.KeepWhole, "keep_whole", false, flag).
			doc("If it is too large for a page, lowers its density instead of splitting it among chunks."),
		newKey(&o.ProxyFor, "proxy_for", nil, text).
			doc("The name or ID of an object in the same file, which this one replaces in the far field."),
		newKey(&o.LightGroup, "group", nil, groupName).doc("The light group of what it emits."),
		emitKey(&o.Off),
	}
}

// emitKey is the switch of a light, an emitter or the sky.
func emitKey(off *bool) *key {
	return newKey(off, "emit", true, convert(flag, func(on bool) bool { return !on })).
		doc("Whether it gives any light. `false` turns it off and keeps its other values.")
}

// OptionsOf returns each object's controls. Each of these wins over those before it: the [scene] and [lightmap]
// values, a name that ends in _LOD<n>, its extras, and the matching rules in order. Warnings and the error name the
// object and its file. It stops at the first error.
func (c *Config) OptionsOf(objects []scene.Object) (all []scene.Options, warnings []scene.Warning, err error) {
	var options scene.Options
	ks, rules := objectControls(&options), indexRules(c.Rules)
	ks.fillDefaults(nil)
	ks.find("cast_shadows").store = func(v any) { options.CastShadows, options.Literal = v.(bool), v.(bool) }
	ks.find("receive").store = func(v any) { options.Receive, options.ReceiveGiven = v.(scene.Receive), true }
	defaults := options
	defaults.UV2 = c.Lightmap.UV2
	defaults.AlbedoBoost, defaults.EmissionScale = float32(c.Scene.AlbedoBoost), float32(c.Scene.EmissionScale)
	for i := range objects {
		o := &objects[i]
		options = defaults
		options.LODGroup, options.LODLevel = lodFromName(o.Name)
		more, err := readExtras(o.Extras, ks, o.File, o.Name, false)
		if err != nil {
			return nil, warnings, err
		}
		for _, i := range rules.candidates(o.ID, o.Name) {
			if r := &c.Rules[i]; r.matchesObject(SubjectOf(o)) {
				ks.apply(r.forObjects)
			}
		}
		if c.Scenarios != nil {
			c.shareEmission(o, &options)
		}
		options.Off = options.Off || c.Scene.silences(o.ID)
		all = append(all, options)
		warnings = append(warnings, more...)
	}
	return all, warnings, nil
}

// Adjust returns a scene's light with light_units, its extras and the matching rules applied. The
// lengths that these set are metres, so scale the light first. Keys that do not suit its type are
// passed over, as one rule or one parent may cover lights of many types. The lights from
// SceneLights come back as they are.
func (c *Config) Adjust(l scene.Light) (scene.Light, []scene.Warning, error) {
	if l.File == FileName {
		return l, nil, nil
	}
	if c.Scene.LightUnits == "blender" && l.Type != scene.Area {
		l.Intensity /= lumensPerWatt
	}
	if l.Type == scene.Directional {
		l.CookieSize = defaultCookieSize
	}
	controls := suiting(l.Type, lightControls(&l))
	warnings, err := readExtras(l.Extras, controls, l.File, l.Name, l.Type == scene.Area)
	if err != nil {
		return l, warnings, err
	}
	for _, name := range []*string{&l.Rating.IES, &l.Rating.Cookie} {
		if path.IsAbs(*name) || strings.Contains(*name, ":") {
			return l, warnings, fmt.Errorf("%s: %s in its extras is not a relative path; "+
				"give its path from the scene file", subject(l.File, l.Name), show(*name))
		}
		if *name != "" {
			*name = path.Join(path.Dir(l.File), *name)
		}
	}
	c.applyRules(&l)
	l.Mode, l.Off = c.modeOf(l.Mode), l.Off || c.Scene.silences(l.ID)
	if l.Falloff == scene.FalloffLegacy && l.Range == 0 {
		err = fmt.Errorf(`%s: falloff "legacy" needs a range; give the light one in the scene, `+
			"or set range in an [[object]] rule", subject(l.File, l.Name))
	}
	return l, warnings, err
}

// suiting has the keys that a type of light lacks do nothing.
func suiting(t scene.LightType, ks keys) keys {
	for _, k := range ks {
		if !lightHas(t, k.name) {
			k.store = func(any) {}
		}
	}
	return ks
}

func (c *Config) applyRules(l *scene.Light) {
	for i := range c.Rules {
		if r := &c.Rules[i]; r.matchesLight(l) {
			suiting(l.Type, slices.Concat(lightControls(l), lightOverrides(l))).apply(r.forLights)
		}
	}
}

// copyNumber is what Blender and Unity add to the name of a copy.
var copyNumber = regexp.MustCompile(`(\.\d{3,}| \(\d+\))+$`)

// IsCopiedLOD reports whether a name is that of a coarser level of detail only once its copy's number is taken off.
func IsCopiedLOD(name string) bool {
	_, level := lodFromName(name)
	return level > 0 && copyNumber.MatchString(name)
}

// lodFromName reads Unity's convention, by which Rock_LOD1 is level 1 of the group Rock. So is Rock_LOD1.001: the
// numbers of a copy's levels need not agree, and planning tells the copies apart by place.
func lodFromName(name string) (group string, level int) {
	if !strings.Contains(name, "_LOD") {
		return "", 0
	}
	name = copyNumber.ReplaceAllString(name, "")
	rest := strings.TrimRight(name, "0123456789")
	if stem, ok := strings.CutSuffix(rest, "_LOD"); ok && stem != "" {
		if n, err := strconv.Atoi(name[len(rest):]); err == nil && n <= maxLODLevel {
			return stem, n
		}
	}
	return "", 0
}
