package light

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g ± %.2g", what, got, want, tolerance)
	}
}

// average returns the mean of f over the unit square.
func average(f func(u, v float32) float32) (sum float64) {
	const count = 1 << 14
	sequence := sample.ForTexel(1, 0, 0, count)
	for i := range count {
		sum += float64(f(sequence.At(i))) / count
	}
	return sum
}

func anywhere(random *rand.Rand, reach float32) scene.Vec3 {
	return scene.Vec3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}.Scale(2 * reach)
}

func TestTreePicksWithTheChancesThatItStates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 3, 7, 64, 101} {
		var sources []lightBounds
		for range count {
			at := anywhere(random, 5)
			sources = append(sources, lightBounds{boxtree.Around(at, at, random.Float32()/4), 0.1 + random.Float32(), surface.MaxDistance})
		}
		tree := newLightBVH(sources)
		// From below them all, every light is above the horizon. From among them, a pick may find none.
		for _, at := range []scene.Vec3{{Y: -6}, anywhere(random, 3)} {
			up, picked, total := scene.Vec3{Y: 1}, make([]float64, count), 0.0
			const draws = 20000
			for i := range draws {
				if index, pmf, _ := tree.pick(at, up, (float32(i)+0.5)/draws); pmf > 0 {
					picked[index] += 1.0 / draws
					near(t, "a pick's chance", float64(pmf), float64(tree.pmf(at, up, index)), 1e-6)
				}
			}
			for i, s := range sources {
				pmf := float64(tree.pmf(at, up, int32(i)))
				total += pmf
				if pmf == 0 && s.box.Max.Y > at.Y {
					t.Errorf("light %d of %d is above the horizon and has no chance", i, count)
				}
				near(t, "the share of picks", picked[i], pmf, 2.0/draws)
			}
			if at.Y == -6 {
				near(t, "the sum of the chances", total, 1, 1e-5)
			}
		}
	}
}

func TestChildrenAreWeighedAsThePortableCodeWeighsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var sources []lightBounds
	for range 300 {
		at := anywhere(random, 5)
		sources = append(sources, lightBounds{boxtree.Around(at, at, random.Float32()), random.Float32(), 12 * random.Float32()})
	}
	for _, n := range newLightBVH(sources).nodes {
		to := Receiver{anywhere(random, 5), anywhere(random, 1).Unit(), random.Float32(), random.Float32() / 4}
		var got, want lanes
		weigh(&n, &to, &got)
		weighPortable(&n, &to, &want)
		if got != want {
			t.Fatalf("the weights are %v, want %v", got, want)
		}
	}
}

func TestSphericalRectangleIsEvenInSolidAngle(t *testing.T) {
	fromCorner := func(x, y, z float32) float64 {
		return math.Atan(float64(x*y) / float64(z*scene.Vec3{X: x, Y: y, Z: z}.Len()))
	}
	size := scene.Vec2{X: 2, Y: 1}
	for _, at := range []scene.Vec3{{X: -1, Y: -0.5, Z: 1}, {X: -0.2, Y: -0.9, Z: 0.01}, {X: 0.5, Y: 1, Z: 0.7}, {X: -4, Y: -0.5, Z: 0.1}, {Z: 0.3}} {
		upTo := func(x, y float32) float64 {
			return fromCorner(x, y, at.Z) - fromCorner(at.X, y, at.Z) - fromCorner(x, at.Y, at.Z) + fromCorner(at.X, at.Y, at.Z)
		}
		whole := upTo(at.X+size.X, at.Y+size.Y)
		_, _, solidAngle := sphericalRectangle(at.X, at.Y, size, scene.Rectangle, at.Z, 0.5, 0.5)
		near(t, "the solid angle", float64(solidAngle), whole, 1e-3*whole)
		near(t, "the share of samples in one corner", average(func(u, v float32) float32 {
			if x, y, _ := sphericalRectangle(at.X, at.Y, size, scene.Rectangle, at.Z, u, v); x < at.X+1.2 && y < at.Y+0.7 {
				return 1
			}
			return 0
		}), upTo(at.X+1.2, at.Y+0.7)/whole, 0.003)
	}
}

func TestBoundIsZeroOnlyWhereNoLightArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 20000 {
		l := scene.Light{
			Type: scene.LightType(i % 4), Direction: anywhere(random, 1).Unit(), Color: scene.Grey(1), Intensity: 1,
			Range: 3 * float32(random.IntN(2)), OuterCone: 1.5 * random.Float32(), Radius: 0.3 * float32(random.IntN(2)),
		}
		if l.Type == scene.Area {
			l.Up, _ = l.Direction.Basis()
			l.Size, l.Radius = scene.Vec2{X: 2, Y: 0.5}, 0
		}
		lamp, p := NewLamp(&l, mgl64.Vec3{}), surface.Point{Origin: anywhere(random, 3), Normal: anywhere(random, 1).Unit()}
		s := lamp.Sample(p.Origin.AddScaled(anywhere(random, 1).Unit(), 0.2), random.Float32(), random.Float32())
		if s.Distance > 0 && s.Light.G*s.Direction.Dot(p.Normal) > 1e-3 && lamp.Bound(&Receiver{At: p.Origin, Normal: p.Normal, Margin: 0.2}) == 0 {
			t.Fatalf("%+v gives %v beside %+v, where its bound is zero", l, s.Light, p)
		}
	}
}

func TestSkySamplesMatchTheirDensity(t *testing.T) {
	random, image := rand.New(rand.NewPCG(5, 6)), scene.NewPicture(16, 8)
	for i := range image.Pix {
		image.Pix[i] = scene.Grey(float32(math.Pow(random.Float64(), 4)))
	}
	sky := NewSky(scene.Sky{Color: scene.Grey(3), Image: image, Rotation: 2})
	overSphere := func(f func(radiance scene.RGB, pdf float32) float32) float64 {
		return average(func(u, v float32) float32 { return f(sky.Eval(sample.UniformCone(scene.Vec3{Y: 1}, 2, u, v))) })
	}
	near(t, "the whole density", 4*math.Pi*overSphere(func(_ scene.RGB, pdf float32) float32 { return pdf }), 1, 0.02)
	near(t, "the mean", overSphere(func(radiance scene.RGB, _ float32) float32 { return radiance.G }), float64(sky.Mean.G), 0.01)
	near(t, "the share of samples that a look disagrees with", average(func(u, v float32) float32 {
		s := sky.sample(u, v)
		if radiance, pdf := sky.Eval(s.Direction); pdf != s.PDF || radiance.Scale(1/pdf) != s.Light {
			return 1
		}
		return 0
	}), 0, 0.001)
}

// emissive returns a triangle that faces down, with an emissive map of noise.
func glowing(t *testing.T, side int) (*surface.Material, *scene.Mesh) {
	random, bitmap := rand.New(rand.NewPCG(7, 8)), &scene.Bitmap{Width: side, Height: side}
	for range 4 * side * side {
		bitmap.Pix = append(bitmap.Pix, uint8(40+random.IntN(200)))
	}
	options := scene.DefaultOptions()
	material, err := surface.NewMaterial(&scene.Material{Emission: scene.Grey(1), EmissionTexture: &scene.Texture{Scale: scene.Vec2{X: 1, Y: 1}}},
		&options, func(scene.Hash) (*scene.Bitmap, error) { return bitmap, nil })
	if err != nil {
		t.Fatal(err)
	}
	return material, &scene.Mesh{
		Positions: []scene.Vec3{{}, {X: 2}, {Z: 1}}, Normals: []scene.Vec3{{Y: -1}, {Y: -1}, {Y: -1}}, UV0: []scene.Vec2{{}, {X: 1}, {Y: 1}},
		Triangles: [][3]uint32{{0, 1, 2}}, PartEnds: []int{1},
	}
}

func TestALargeBrightMapIsSurveyedCoarsely(t *testing.T) {
	material, mesh := glowing(t, 512)
	g := NewEmissionDistribution(material, mesh, 0)
	if len(g.patches) > minCells {
		t.Errorf("it is cut into %d patches", len(g.patches))
	}
	placed := &bvh.Triangle{mesh.Positions[0], mesh.Positions[1], mesh.Positions[2]}
	near(t, "the mean", float64(g.Mean.Luminance()), average(func(u, v float32) float32 {
		b1, b2, pdf := g.sample(placed, scene.Vec3{Y: -1}, u, v)
		if pdf == 0 {
			return 0
		}
		return material.Emission(surface.Location{Mesh: mesh, U: b1, V: b2}).Luminance() / pdf
	}), 0.015)
}

func TestEmitterSamplesMatchTheirDensity(t *testing.T) {
	material, mesh := glowing(t, 8)
	var instances []*surface.Instance
	for i := range 3 {
		instances = append(instances, &surface.Instance{
			Mesh: mesh, Materials: []*surface.Material{material}, Transform: mgl64.Translate3D(float64(2*i-3), 1, 0), CastsShadows: true,
		})
	}
	caster, p := &surface.Caster{World: surface.NewWorld(nil, instances)}, &surface.Point{Normal: scene.Vec3{Y: 1}}
	emitters := newEmitters(caster.World)
	look := func(direction scene.Vec3) (radiance, pdf float32) {
		ray := bvh.Ray{Direction: direction, Far: surface.MaxDistance}
		if hit := caster.ClosestOpaqueHit(ray); hit.Triangle >= 0 {
			return material.Emission(caster.Faces[hit.Triangle].Location(hit.U, hit.V)).G, emitters.PDF(&ray, p.Normal, &hit)
		}
		return 0, 0
	}
	near(t, "the share of samples that a hit disagrees with", average(func(u, v float32) float32 {
		s := emitters.Sample(p, u, v)
		if _, pdf := look(s.Direction); math.Abs(float64(pdf/s.PDF)-1) < 1e-3 {
			return 0
		}
		return 1
	}), 0, 0.002)
	want := 2 * math.Pi * average(func(u, v float32) float32 {
		radiance, _ := look(sample.UniformCone(p.Normal, 1, u, v))
		return radiance
	})
	near(t, "the light by aiming", average(func(u, v float32) float32 { return emitters.Sample(p, u, v).Light.G }), want, 0.03*want)
}
