package build

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/scene"
)

// warnOfMistakes warns of scenes that would bake without a fault, and wrongly. Writing the setting that a
// warning names, with any value, ends it.
func (world *world) warnOfMistakes(names []string, files map[string]*sceneFile) {
	fit := config.Fit{Bounds: scene.EmptyBox()}
	var fromBlender, withLamps []string
	for _, name := range names {
		file := files[name]
		if file == nil {
			continue
		}
		fit.Objects, fit.Bounds, fit.Area = fit.Objects+file.fit.Objects, fit.Bounds.Union(file.fit.Bounds), fit.Area+file.fit.Area
		if strings.HasPrefix(file.generator, "Khronos glTF Blender I/O") {
			fromBlender = append(fromBlender, name)
			if slices.ContainsFunc(file.lights, func(l scene.Light) bool { return l.Type != scene.Area }) {
				withLamps = append(withLamps, name)
			}
		}
	}
	settings := world.config.Scene
	if doubt := doubtUnits(world.config, fit); doubt != "" {
		world.warn("the world %s", doubt)
	}
	switch {
	case settings.LightUnitsGiven:
	case len(withLamps) > 0:
		world.warn(`%s: Blender's default export makes lights 683 times brighter than emitters `+
			`and the sky: set [scene] light_units = "blender", or "gltf" to keep them as they are`, firstOf(withLamps))
	case len(fromBlender) > 0 && len(world.lights) == 0:
		world.warn(`%s: there are no lights, and Blender leaves them out unless Include > `+
			`Punctual Lights is ticked: export again with it, or set [scene] light_units = "blender" if none are missing`,
			firstOf(fromBlender))
	}
}

// doubtUnits says why something of this size seems not to be in metres, or nothing.
func doubtUnits(c *config.Config, fit config.Fit) string {
	scale, unit := fit.Units()
	if unit == "" || c.Scene.ScaleGiven {
		return ""
	}
	size := fit.Bounds.Size()
	return fmt.Sprintf("measures %.0f x %.0f x %.0f m, so it may be in %s: set [scene] scale = %v, or scale = 1 if it is in metres",
		size.X(), size.Y(), size.Z(), unit, scale)
}

// checkUnits stops at a file in doubtful units that is so large that a warning would come only after minutes of unwrapping.
func checkUnits(c *config.Config, fit config.Fit) error {
	const mostDoubtfulTexels = 5e8
	density := c.Lightmap.TexelsPerMeter
	if doubt := doubtUnits(c, fit); doubt != "" && fit.Area*density*density > mostDoubtfulTexels {
		return errors.New("it " + doubt)
	}
	return nil
}

// roughFit measures each mesh once, however many instances it has.
func roughFit(objects []scene.Object) config.Fit {
	fit, meshes, still := config.Fit{Bounds: scene.EmptyBox(), Objects: len(objects)}, map[*scene.Mesh]config.Fit{}, mgl64.Ident4()
	for i := range objects {
		o := &objects[i]
		own, known := meshes[o.Mesh]
		if !known {
			own = config.Fit{Bounds: o.Mesh.Bounds(&still), Area: o.Mesh.Area(&still)}
			meshes[o.Mesh] = own
		}
		stretch := math.Cbrt(o.Transform.Det())
		fit.Bounds, fit.Area = fit.Bounds.Union(own.Bounds.Transformed(&o.Transform)), fit.Area+own.Area*stretch*stretch
	}
	return fit
}

func firstOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
}
