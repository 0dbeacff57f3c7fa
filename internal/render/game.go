package render

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Game is how a view plays the part of a game's forward renderer. The zero Game draws the world's
// real-time and mixed lights, and adds nothing.
type Game struct {
	Object  TestObject
	Shading Shading // "" is lambert
	// PixelLights is how many lights an object shades per pixel, beside the important ones. 0 is
	// DefaultPixelLights, and a negative number leaves only the sun.
	PixelLights int
	// RealtimeShadows makes the whole world cast into a shadowmask sun's shadow maps. Without it only
	// the test object does, and the rest of the shadows are the baked ones.
	RealtimeShadows bool
	ShadowDistance  float64 // metres from the eye that shadow maps reach; 0 is DefaultShadowDistance
	Probes          bool    // shows the light probes and their tetrahedra
}

// The defaults of a Game, which are those of Unity's highest quality level.
const (
	DefaultPixelLights    = 4
	DefaultShadowDistance = 150.0
)

// TestObject is a ball that stands for something that moves.
type TestObject struct {
	Finish   Finish     // "" for no object
	Position mgl64.Vec3 // of its centre
}

// TestObjectRadius is in metres.
const TestObjectRadius = 0.5

// Finish is what a test object is made of.
type Finish string

// The finishes.
const (
	matt   Finish = "matt"
	glossy Finish = "glossy"
)

// Finishes lists the finishes.
func Finishes() []Finish { return []Finish{matt, glossy} }

func (g Game) check() error {
	switch {
	case g.Object.Finish != "" && !slices.Contains(Finishes(), g.Object.Finish):
		return fmt.Errorf("there is no finish %q: the finishes are %v", g.Object.Finish, Finishes())
	case !slices.Contains(Shadings(), cmp.Or(g.Shading, lambert)):
		return fmt.Errorf("there is no shading model %q: the models are %v", g.Shading, Shadings())
	case !(g.Object.Position.Len() <= 1e9):
		return errors.New("the test object must be within a million kilometres of the origin")
	case g.ShadowDistance != 0 && !(g.ShadowDistance >= 1 && g.ShadowDistance <= 1e5):
		return fmt.Errorf("the shadow distance must be from 1 to 100000 metres, not %g", g.ShadowDistance)
	}
	return nil
}

var finishes = map[Finish]*scene.Material{
	matt:   {BaseColor: scene.RGBA{RGB: scene.Grey(0.7), A: 1}, Roughness: 0.5},
	glossy: {BaseColor: scene.RGBA{RGB: scene.Grey(0.15), A: 1}, Roughness: 0.15},
}

// model returns the object as a chunk of its own, or nil.
func (o TestObject) model() *Model {
	if o.Finish == "" {
		return nil
	}
	ball := scene.Object{
		Name: "Test object", Mesh: ballMesh(TestObjectRadius), Materials: []*scene.Material{finishes[o.Finish]},
		Transform: mgl64.Translate3D(o.Position.Elem()),
	}
	renderers := []scene.Renderer{{Object: ball, Receive: scene.ReceiveProbes, Page: -1}}
	return newModel(&scene.Chunk{Renderers: renderers}, nil, nil)
}

func ballMesh(radius float32) *scene.Mesh {
	const rings, spokes = 20, 40
	m := new(scene.Mesh)
	for ring := range uint32(rings + 1) {
		across, y := math.Sincos(math.Pi * float64(ring) / rings)
		for spoke := range uint32(spokes) {
			z, x := math.Sincos(2 * math.Pi * float64(spoke) / spokes)
			normal := scene.Narrow(mgl64.Vec3{x * across, y, z * across})
			m.Positions, m.Normals = append(m.Positions, normal.Scale(radius)), append(m.Normals, normal)
			here, next := ring*spokes+spoke, ring*spokes+(spoke+1)%spokes
			if ring > 0 && ring < rings {
				m.Triangles = append(m.Triangles, [3]uint32{here, next, here + spokes})
				m.Triangles = append(m.Triangles, [3]uint32{next, here, next - spokes})
			}
		}
	}
	m.PartEnds = []int{len(m.Triangles)}
	return m
}
