package build

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/explain"
	"kiln/config"
	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/scene"
)

// This file answers what the workstation asks while a watch runs. Any goroutine may ask.

// Point is a place on a surface of a chunk.
type Point struct {
	Chunk     string
	Placement string // the copy, if Chunk is a prefab and Position is in the world
	Position  mgl64.Vec3
	Normal    scene.Vec3
	Scenario  string // whose light is meant; the first by default
}

// Explainer says where the light at a point comes from, in the world of one plan.
type Explainer func(context.Context, Point) ([]explain.Share, error)

func explainer(m *machine.Machine, world *project.World) Explainer {
	return func(ctx context.Context, p Point) ([]explain.Share, error) {
		i := slices.IndexFunc(world.Chunks, func(c *project.Chunk) bool { return c.ID == p.Chunk })
		if i < 0 {
			return nil, fmt.Errorf("chunk %s is no longer in the scenes", p.Chunk)
		}
		toOwn := mgl64.Ident4()
		for _, placed := range world.Placements {
			if placed.Name == p.Placement {
				toOwn = scene.Invert(&placed.Matrix)
			}
		}
		var realtime []scene.Light
		scenario := max(slices.Index(world.Config.ScenarioNames(), p.Scenario), 0)
		for _, l := range scene.LightsIn(scenario, world.States[0].Lights) {
			if l.Mode == scene.Realtime && (p.Placement != "" || world.Chunks[i].Prefab == "") {
				realtime = append(realtime, l.Transformed(&toOwn))
			}
		}
		normal := scene.Narrow(scene.NormalMatrix(&toOwn).Mul3x1(p.Normal.Wide())).Unit()
		position := mgl64.TransformCoordinate(p.Position, toOwn)
		return m.Baker.Explain(ctx, world.Chunks[i].In(scenario), realtime, position, normal)
	}
}

// Settings reads kiln.toml as it now is, under the --set flags.
func (w *Workspace) Settings() (*config.Config, error) {
	return config.Load(w.project.Dir, w.loader.Sets)
}

// ForecastWith says what a bake would take with one more table.key=value. It is right only while no bake runs.
func (w *Workspace) ForecastWith(ctx context.Context, set string) (*Forecast, error) {
	budget := w.machine.Budget
	return Plan(ctx, Options{
		Dir: filepath.Join(w.project.Dir, w.project.Alone), Out: w.project.Out,
		Sets: append(slices.Clip(w.loader.Sets), set), Threads: budget.Threads, Memory: budget.Total,
	}, true)
}

// StatePath returns where a file of the project's own is kept, out of version control.
func (w *Workspace) StatePath(name string) string { return statePath(w.project, name) }
