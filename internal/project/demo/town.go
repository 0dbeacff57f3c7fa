package demo

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// The town covers 0 to townSide on X, which runs east, and on Z, which runs south.
const (
	townSide  = 48
	canalX    = 32 // its middle, on a border between chunks
	canalHead = 8  // the Z at which it starts
	waterY    = -1.1
	streetZ   = 22 // the middle of the street and the bridge
)

// town is the world in the making.
type town struct {
	palette
	file   *scene.Scene      // where things are put
	kit    map[string]*shape // the modular pieces, by kind
	placed map[string]int    // how many objects have each name
}

// buildTown returns the scenes by their files' names.
func buildTown() map[string]*scene.Scene {
	t := &town{palette: newPalette(), kit: map[string]*shape{}, placed: map[string]int{}}
	files := map[string]*scene.Scene{}
	for _, part := range []struct {
		file  string
		build func()
	}{
		{"ground.glb", t.ground}, {"canal.glb", t.canal}, {"houses.glb", t.houses}, {"tower.glb", t.tower},
		{"tavern.glb", t.tavern}, {"market.glb", t.market}, {"trees.glb", t.trees}, {"lights.glb", t.lights},
		{"cameras.glb", t.cameras}, {"prefabs/street-lamp.glb", t.streetLamp},
	} {
		t.file = &scene.Scene{Images: map[scene.Hash][]byte{}}
		files[part.file] = t.file
		part.build()
	}
	return files
}

// put places a shape in the current file.
func (t *town) put(name string, s *shape, at mgl64.Mat4) {
	object := scene.Object{Name: name, Mesh: s.finished(), Transform: at}
	for _, p := range s.materials {
		object.Materials = append(object.Materials, &p.Material)
		if p.image != nil {
			t.file.Images[p.BaseTexture.Image] = p.image
		}
	}
	t.file.Objects = append(t.file.Objects, object)
}

// numbered returns the next of a run of names: Barrel_01, Barrel_02 and so on.
func (t *town) numbered(name string) string {
	t.placed[name]++
	return fmt.Sprintf("%s_%02d", name, t.placed[name])
}

// repeat places an instance of a modular piece. Only the first of each name and materials is built.
func (t *town) repeat(name string, at mgl64.Mat4, build func(*shape), materials ...*material) {
	kind := name
	for _, p := range materials {
		kind += "/" + p.Name
	}
	if t.kit[kind] == nil {
		t.kit[kind] = new(shape)
		build(t.kit[kind])
	}
	t.put(t.numbered(name), t.kit[kind], at)
}

// groundPlan has a letter for each tile of 4 m, from the north-west: cobbles, grass or canal.
var groundPlan = [...]string{
	"gggggggccccc",
	"gggggggccccc",
	"ggggggc~~ccc",
	"ccccccc~~ccc",
	"ccccccc~~ccc",
	"ccccccc~~ccc",
	"ccccccc~~ccc",
	"ggccccc~~ccc",
	"ggccccc~~ccc",
	"ggggcgc~~ccc",
	"ggggcgc~~ccc",
	"ggggcgc~~ccc",
}

const (
	tileSide = 4
	rimDepth = -2.2
)

// ground lays the tiles, and a stone rim round the edge of the world.
func (t *town) ground() {
	for row, letters := range groundPlan {
		for column, letter := range letters {
			name, p, y := "Cobbles", t.cobbles, 0.0
			switch letter {
			case 'g':
				name, p = "Grass", t.grass
			case '~':
				name, p, y = "Water", t.water, waterY
			}
			t.repeat(name, shift(float64(column*tileSide), y, float64(row*tileSide)), func(s *shape) {
				s.add(p, polygon{ring: ring{{}, {0, 0, tileSide}, {tileSide, 0, tileSide}, {tileSide, 0, 0}}})
			})
		}
	}
	const half, length = townSide / 2, 8
	for heading := 0.0; heading < 360; heading += 90 {
		for x := -half + length/2.0; x < half; x += length {
			at := stand(half, 0, half, heading).Mul4(shift(x, 0, half))
			if heading == south && (x+half == canalX-4 || x+half == canalX+4) {
				t.weir(at, x+half < canalX)
				continue
			}
			t.repeat("Rim", at, func(s *shape) {
				s.box(t.quay, vec{-length / 2, rimDepth, -0.4}, vec{length / 2, 0.22, 0.1})
			})
		}
		t.repeat("Rim_corner", stand(half, 0, half, heading).Mul4(shift(half, 0, half)), func(s *shape) {
			s.box(t.quay, vec{-0.6, rimDepth - 0.05, -0.6}, vec{0.25, 0.45, 0.25})
		})
	}
}

// weir is a length of the rim that steps down to the water. The east bank's mirrors the west bank's.
func (t *town) weir(at mgl64.Mat4, westBank bool) {
	if !westBank {
		at = at.Mul4(mgl64.Scale3D(-1, 1, 1))
	}
	t.repeat("Weir", at, func(s *shape) {
		s.box(t.quay, vec{-4, rimDepth, -0.4}, vec{1.05, 0.22, 0.1})
		s.box(t.quay, vec{1.05, rimDepth, -0.4}, vec{4, waterY + 0.1, 0.1})
	})
}

// cameras lists the points of view, with the one that shows the town best first.
func (t *town) cameras() {
	for _, c := range []struct {
		name        string
		eye, target vec
		degrees     float64
	}{
		{"Hero", vec{27.5, 11.5, 60}, vec{27, 7.4, 20}, 41},
		{"Canal", vec{30.6, 1.6, 44}, vec{31, 6.4, 20}, 56},
		{"Market", vec{24.5, 1.8, 34.5}, vec{17.5, 5.2, 17}, 58},
		{"Tavern", vec{44.7, 1.7, 34.4}, vec{43, 1.3, 28.5}, 62},
		{"Aerial", vec{4, 38, 92}, vec{23.5, 2, 26}, 36},
	} {
		forward := c.target.Sub(c.eye).Normalize()
		t.file.Cameras = append(t.file.Cameras, scene.Camera{
			Name: c.name, Position: c.eye, Forward: scene.Narrow(forward),
			Up:          scene.Narrow(forward.Cross(vec{0, 1, 0}).Cross(forward).Normalize()),
			FieldOfView: float32(mgl64.DegToRad(c.degrees)),
		})
	}
}
