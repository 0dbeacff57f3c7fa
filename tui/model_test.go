package tui

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/build"
	"kiln/scene"
	"kiln/scene/quality"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
)

// Grid returns the plan of a square world of current chunks, each with figures and a seam.
func Grid(side int) build.Planned {
	plan := build.Planned{ChunkSize: 32, Config: config.Default()}
	for i := range side * side {
		id, corner := fmt.Sprintf("%d_%d", i/side, i%side), mgl64.Vec3{float64(i / side * 32), 0, float64(i % side * 32)}
		box, seam := scene.Box{Min: corner, Max: corner.Add(mgl64.Vec3{32, 8, 32})}, float64(i%9)/600
		road := quality.SeamSide{Object: quality.Object{Name: "Road " + id}, Chunk: id, Raw: [][3]float32{{1, 1, 1}, {2, 2, 2}}}
		m := &quality.Measures{
			Texels: quality.Texels{Mapped: 600 + i%300, Empty: 400, Density: 1}, Noise: float64(i%7) / 200,
			Objects:  []quality.Usage{{Place: quality.Place{Object: road.Object}, Texels: 100}},
			Problems: []quality.Problem{{Kind: quality.LowDensity, Detail: "It was shrunk."}},
		}
		m.Seams.Border = quality.SeamErrors{Length: 32, Shipped: quality.Spread{P99: seam, Worst: seam}}
		m.Seams.Worst = []quality.Seam{{Kind: quality.ChunkBorder, Sides: [2]quality.SeamSide{road, road}, Shipped: seam}}
		plan.Chunks = append(plan.Chunks, build.ChunkPlan{
			ID: id, State: build.Current, Bounds: box, Guard: box.Grow(2), Context: box.Grow(32), Measures: m,
		})
	}
	return plan
}

// folder is a workspace that has only a folder.
type folder struct {
	pane.Controls
	dir string
}

func (f folder) Dir() string     { return f.dir }
func (f folder) Out() string     { return f.dir }
func (f folder) LiveDir() string { return f.Out() }

func (folder) Saved(string)                        {}
func (folder) SetFocus(mgl64.Vec3)                 {}
func (f folder) StatePath(name string) string      { return filepath.Join(f.dir, name) }
func (f folder) SettingsFile() string              { return f.StatePath(config.FileName) }
func (f folder) Settings() (*config.Config, error) { return config.Load(f.dir, nil) }

func open(t testing.TB, width, height int, events ...build.Event) *model {
	m, err := newModel(t.Context(), folder{dir: t.TempDir()}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range events {
		m.mail.post(e)
	}
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	m.Update(m.mail.take())
	return m
}

// finish draws a frame and runs the tasks that it asks for.
func (m *model) finish() {
	m.draw()
	for _, task := range m.shared.Tasks {
		task(m.ctx)()
	}
	m.shared.Tasks = nil
	m.draw()
}

func progress(i int) build.Progress {
	return build.Progress{
		Done: 0.5, Left: 90, Queued: 500, RaysPerSecond: float64(1e7 + i%9*1e6), Memory: build.MemoryUse{Budget: 8 << 30, Process: 1 << 30},
		Active: []build.ChunkProgress{{ID: "1_1", Stage: "trace"}}, Workers: make([]build.WorkerLoad, 64),
	}
}

func TestAnyKeysAtAnySizeFillTheScreenExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	events := []build.Event{Grid(1), Grid(5), build.Planned{}, progress(0), build.Failed{Message: strings.Repeat("broken ", 90)}, build.Idle{}}
	m := open(t, 80, 24)
	for range 1500 {
		switch bindings := keys.In(append(m.nav.focus().Scopes(), keys.Global)...); random.IntN(20) {
		case 0:
			m.updateTerminal(tea.WindowSizeMsg{Width: 56 + random.IntN(120), Height: 15 + random.IntN(30)})
		case 1:
			m.mail.post(events[random.IntN(len(events))])
			m.applyEvents(m.mail.take())
		case 2, 3:
			at := tea.Mouse{X: random.IntN(m.screen.W), Y: random.IntN(m.screen.H), Button: tea.MouseLeft}
			m.mouse(tea.MouseClickMsg(at))
			at.X += random.IntN(2)
			m.mouse(tea.MouseMotionMsg(at))
			m.mouse(tea.MouseReleaseMsg(at))
		default:
			m.menu, m.prompt = nil, nil
			m.do(bindings[random.IntN(len(bindings))].Action)
		}
		m.finish()
		lines := strings.Split(m.frame, "\n")
		if line := lines[random.IntN(len(lines))]; len(lines) != m.screen.H || ansi.StringWidth(line) != m.screen.W {
			t.Fatalf("the frame is not %d×%d:\n%s", m.screen.W, m.screen.H, m.frame)
		}
	}
}

func TestPostingNeverWaitsAndSilenceWakesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mail, batches := newMailbox(pane.NewViewers(t.TempDir())), make(chan tea.Msg)
		mail.setInterval(80 * 24)
		for i := range 10_000 { // nobody is reading yet
			mail.post(progress(i))
		}
		go mail.deliver(t.Context(), func(msg tea.Msg) { batches <- msg })
		if got := len((<-batches).(batch).events); got != 10_000 {
			t.Errorf("the batch has %d events", got)
		}
		select {
		case <-batches:
			t.Error("a batch came with no news")
		case <-time.After(time.Hour):
		}
	})
}

// drawPictures runs the renderer until the pictures on the screen are finished.
func (m *model) drawPictures(t testing.TB) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go m.shared.Pictures.Run(ctx)
	for m.baking.paused = true; ; <-m.mail.urgent {
		m.finish()
		if m.shared.Pictures.Settled() {
			return
		}
	}
}

// speckled returns a chunk whose every texel differs, the worst case for half blocks.
func speckled(chunk build.ChunkPlan, random *rand.Rand) *scene.Chunk {
	page := scene.NewPage(8, 8)
	for i := range page.Pix {
		page.Pix[i], page.Coverage[i] = scene.RGB{R: random.Float32(), G: random.Float32(), B: random.Float32()}, scene.Mapped
	}
	up, corner := scene.Vec3{Y: 1}, chunk.Bounds.Min
	floor := scene.Object{
		Mesh: &scene.Mesh{
			Positions: []scene.Vec3{{}, {Z: 32}, {X: 32, Z: 32}, {X: 32}}, Normals: []scene.Vec3{up, up, up, up},
			Lightmap: []scene.Vec2{{}, {Y: 1}, {X: 1, Y: 1}, {X: 1}}, Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2},
		},
		Materials: []*scene.Material{scene.DefaultMaterial()}, Transform: mgl64.Translate3D(corner.Elem()),
	}
	return &scene.Chunk{
		ID: chunk.ID, Pages: []*scene.Page{page}, Renderers: []scene.Renderer{{Object: floor, ScaleOffset: [4]float32{1, 1}}},
	}
}

// BenchmarkUpdateAndView takes in news and draws a frame, at 200×60 with 1,024 lit chunks.
func BenchmarkUpdateAndView(b *testing.B) {
	for name, actions := range map[string][]keys.Action{
		"world": nil, "heat": {keys.PreviousMode, keys.PreviousMode, keys.PreviousMode}, "view": {keys.ShowView, keys.ZoomIn, keys.ZoomIn, keys.ZoomIn, keys.ZoomIn},
		"chunks": {keys.ShowChunks, keys.Sort, keys.Sort, keys.Sort}, "seams": {keys.ShowSeams}, "activity": {keys.ShowActivity},
		"lights": {keys.ShowLights}, "verdict": {keys.ShowVerdict},
	} {
		b.Run(name, func(b *testing.B) {
			plan, random := Grid(32), rand.New(rand.NewPCG(1, 2))
			m := open(b, 200, 60, plan)
			mirror, err := baked.OpenMirror(m.shared.Controls.LiveDir(), b.TempDir())
			for _, chunk := range plan.Chunks {
				revision, fault := new(baked.Original).Revise(speckled(chunk, random), nil, nil)
				if err := cmp.Or(err, fault, mirror.Show(revision, chunk.Bounds)); err != nil {
					b.Fatal(err)
				}
				m.mail.post(build.Live{Chunks: []string{chunk.ID}})
			}
			if _, err := mirror.List(); err != nil {
				b.Fatal(err)
			}
			for i := range 600 {
				m.mail.post(progress(i))
			}
			m.Update(m.mail.take())
			for _, action := range actions {
				m.do(action)
				m.finish()
			}
			m.drawPictures(b)
			for i := 0; b.Loop(); i++ {
				m.mail.post(progress(i))
				m.Update(m.mail.take())
				m.View()
			}
		})
	}
}
