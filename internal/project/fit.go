package project

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/formats/texture"
	"kiln/internal/project/internal/intent"
	"kiln/scene"
)

// measured is the fit of one file.
type measured struct {
	config.Fit
	inputs inputs
}

// fitSettings gives a world that has no kiln.toml the settings that suit its files, and says so.
func (l *Loader) fitSettings(ctx context.Context, w *World, names []string, yield func()) error {
	fit, before := config.NewFit(), l.measured
	l.measured = map[string]measured{}
	for _, name := range names {
		file, known := before[name]
		if !known || !file.inputs.unchanged() {
			var taken int64
			var err error
			file, err = l.measure(ctx, w.Config, name, func(bytes int64) error {
				taken += bytes
				if yield != nil && taken > l.Limits.Reading-l.Limits.Job {
					yield()
					yield = nil
				}
				if taken > l.Limits.Reading {
					return errCrowded
				}
				return ctx.Err()
			})
			if err != nil {
				continue // reading it tells what is wrong
			}
		}
		l.measured[name] = file
		fit.Add(file.Fit)
	}
	if fit.Objects == 0 {
		return nil
	}
	fitted, chosen, err := config.Fitted(fit, l.Sets)
	if err != nil {
		return err
	}
	w.Config = fitted
	w.warn("there is no %s, so Kiln chose %s; run kiln init to keep these or to change them",
		config.FileName, strings.Join(chosen, ", "))
	if len(fitted.SceneLights()) > 0 {
		w.warn("the scenes have little or no light, so a default daylight is used. " + blenderLightsHint)
	}
	return nil
}

// measure reads a file for its fit.
func (l *Loader) measure(ctx context.Context, c *config.Config, name string, reserve scene.Reserve) (measured, error) {
	path := filepath.Join(l.Project.Dir, name)
	file := measured{config.NewFit(), inputs{path: stateOf(path)}}
	s, err := l.open(ctx, c, name, reserve)
	if err != nil {
		return file, err
	}
	for _, input := range s.Files {
		file.inputs[input] = stateOf(input)
	}
	c, _, err = c.ForScene(name, s.Extras)
	if err != nil {
		return file, err
	}
	options, _, err := c.OptionsOf(s.Objects)
	if err != nil {
		return file, err
	}
	cast := newCast(name, s.Objects, options)
	objects := cast.withoutDomes()
	file.Fit = roughFit(objects)
	addWalls(&file.Fit, objects)
	addEmitters(&file.Fit, objects, decoder(s.Images, reserve))
	for _, light := range s.Lights {
		addLight(&file.Fit, light, isBlenders(s.Generator) && !config.StatesUnits(s.Extras))
	}
	// The exporter states its units even of a model that was never lit, or whose lights are in no known units.
	litInBlender := extension(name) == ".blend" && len(s.Lights) > 0
	exported := config.StatesUnits(s.Extras) && (!needsBlender(name) || litInBlender)
	// How often a prefab's lamps are placed is not known, so they are taken to be enough.
	file.Complete = c.Sky.Given || exported || isPrefab(name) && len(s.Lights) > 0 ||
		slices.ContainsFunc(cast.domes, func(i int) bool { return glows(cast.objects[i].Materials) })
	return file, nil
}

func isBlenders(generator string) bool {
	return strings.HasPrefix(generator, "Khronos glTF Blender I/O")
}

// roughFit finds only the size. It measures each mesh once, however many instances it has.
func roughFit(objects []scene.Object) config.Fit {
	fit := config.NewFit()
	meshes := map[*scene.Mesh]config.Fit{}
	identity := mgl64.Ident4()
	for _, o := range objects {
		own, known := meshes[o.Mesh]
		if !known {
			own = config.Fit{Bounds: o.Mesh.Bounds(&identity), Area: o.Mesh.Area(&o.Transform) / areaScale(&o)}
			meshes[o.Mesh] = own
		}
		fit.Objects++
		fit.Bounds = fit.Bounds.Union(own.Bounds.Transformed(&o.Transform))
		fit.Area += own.Area * areaScale(&o)
	}
	return fit
}

// areaScale returns about how much an object's transform multiplies areas. It is never zero.
func areaScale(o *scene.Object) float64 {
	x, y, z := o.Transform.Mat3().Cols()
	return max(x.Cross(y).Len(), y.Cross(z).Len(), z.Cross(x).Len(), 1e-100)
}

// addWalls finds the steep triangles. Those of a mesh's first instance are taken to be steep in all.
func addWalls(fit *config.Fit, objects []scene.Object) {
	type walls struct {
		config.Fit // with boxes in the mesh's space
		areaScale  float64
	}
	meshes := map[*scene.Mesh]*walls{}
	for _, o := range objects {
		own := meshes[o.Mesh]
		if own == nil {
			own = &walls{config.NewFit(), areaScale(&o)}
			meshes[o.Mesh] = own
			for t := range o.Mesh.Triangles {
				a, b, c := o.Mesh.Corners(t)
				from := a.Transformed(&o.Transform)
				u, v := b.Transformed(&o.Transform).Sub(from), c.Transformed(&o.Transform).Sub(from)
				if normal := u.Cross(v); math.Abs(normal.Y()) < 0.7*normal.Len() {
					_, size := math.Frexp(max(math.Hypot(u.X(), u.Z()), math.Hypot(v.X(), v.Z())))
					own.AddWall(size, scene.EmptyBox().With(a.Wide()).With(b.Wide()).With(c.Wide()))
					if size <= 6 {
						own.WallArea += normal.Len() / 2
					}
				}
			}
		}
		growth := areaScale(&o) / own.areaScale
		fit.WallArea += own.WallArea * growth
		for size, box := range own.Walls {
			fit.AddWall(size+int(math.Round(math.Log2(growth)/2)), box.Transformed(&o.Transform))
		}
	}
}

func addEmitters(fit *config.Fit, objects []scene.Object, textures intent.Textures) {
	flux := map[*scene.Mesh]float64{}
	for _, o := range objects {
		if _, known := flux[o.Mesh]; !known {
			flux[o.Mesh] = intent.Flux(&o, textures) / areaScale(&o)
		}
		fit.Emission += flux[o.Mesh] * areaScale(&o)
	}
}

// decoder decodes a scene's images, each once.
func decoder(images map[scene.Hash][]byte, reserve scene.Reserve) intent.Textures {
	decoded := map[scene.Hash]*scene.Bitmap{}
	return func(key scene.Hash) (*scene.Bitmap, error) {
		if _, tried := decoded[key]; !tried {
			decoded[key] = nil
			if cost := texture.CostOf(images[key]); reserve(cost.Bitmap+cost.Scratch) == nil {
				decoded[key], _ = texture.Decode(images[key]) // the bake warns of a damaged one
			}
		}
		if decoded[key] == nil {
			return nil, fmt.Errorf("image %s cannot be decoded", key)
		}
		return decoded[key], nil
	}
}

func addLight(fit *config.Fit, l scene.Light, fromBlender bool) {
	strength, sum := float64(l.Intensity*l.Color.Peak()), &fit.Lights
	if fromBlender {
		sum = &fit.Blender
	}
	if l.Profile != nil {
		strength *= float64(l.Flux()) / (4 * math.Pi)
	}
	switch l.Type {
	case scene.Directional:
		sum.Sun = max(sum.Sun, strength)
		return
	case scene.Area:
		fit.Emission += math.Pi * strength * float64(l.EmittingArea())
	default:
		sum.Lamp = max(sum.Lamp, strength)
		sum.Flux += 4 * math.Pi * strength
	}
	fit.Lamps = fit.Lamps.With(l.Position)
}
