package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/internal/build"
	"kiln/scene"
	"kiln/scene/quality"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeJSON(t testing.TB, path string, value any) {
	data, err := json.Marshal(value)
	must(t, errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)))
}

// figuresOnly writes an output folder with measurements, but no meshes or pages.
func figuresOnly(t testing.TB, side int, figures func(i int) *quality.Measures) Request {
	r := Request{Dir: t.TempDir(), Baked: t.TempDir(), BakeStatus: build.BakeStatus{Config: strict()}}
	var entries []baked.Entry
	for i := range side * side {
		id, corner := fmt.Sprintf("%d_%d", i%side-1, i/side), mgl64.Vec3{float64(32 * (i%side - 1)), 0, float64(32 * (i / side))}
		entries = append(entries, baked.Entry{ID: id, File: "chunks/" + id + "/chunk.json", Bounds: scene.Box{Min: corner, Max: corner.Add(mgl64.Vec3{32, 5, 32})}})
		writeJSON(t, filepath.Join(r.Baked, "chunks", id, "bake.json"), baked.Stamp{Measures: *figures(i)})
		r.Chunks = append(r.Chunks, build.ChunkPlan{ID: id, State: build.Current, Bounds: entries[i].Bounds, Measures: figures(i)})
	}
	writeJSON(t, filepath.Join(r.Baked, "manifest.json"), map[string]any{"version": 1, "chunk_size": 32, "chunks": entries})
	return r
}

func written(t *testing.T, r Request) (html string, sheet func(name string) [][]string) {
	path, err := Write(t.Context(), r)
	must(t, err)
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(filepath.Dir(path), name))
		must(t, err)
		return data
	}
	return string(read(filepath.Base(path))), func(name string) [][]string {
		rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(read(name), []byte("\ufeff")))).ReadAll()
		must(t, err)
		return rows
	}
}

func wantIn(t *testing.T, html string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(html, text) {
			t.Errorf("the report lacks %q", text)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "=1+1,\"<b id=x>\u202e\x1b"
	r := figuresOnly(t, 1, func(int) *quality.Measures {
		m := sound()
		m.Objects[0].Object = quality.Object{Name: name, File: " @" + name}
		m.Problems = []quality.Problem{{Place: m.Objects[0].Place, Kind: quality.InsideOut, Detail: name}}
		addSeam(m, quality.ChunkBorder, name, "Pier", 0.03)
		addSeam(m, quality.ObjectJoint, name, name, 0.03)
		return m
	})
	r.Config.Waivers = append(r.Config.Waivers, waive(name, name), waive(name, "Gone"))
	r.Config.Waivers[0].Reason = name
	html, sheet := written(t, r)
	wantIn(t, html, "&lt;b id=x&gt;", "✕ Failed", "Waivers cover 1 seam", "matches no seam", "Some pictures are missing")
	if strings.Contains(html, "<b id=x>") || strings.ContainsAny(html, "\u202e\x1b") {
		t.Error("a name reaches the page as markup or control characters")
	}
	if odd := regexp.MustCompile(`https?:|ZgotmplZ|NaN|%!`).FindString(html); odd != "" {
		t.Errorf("the report holds %q", odd)
	}
	formula := regexp.MustCompile(`^\s*([=+@]|-.*[^\d.])`)
	for _, file := range []string{"chunks.csv", "failures.csv", "seams.csv", "objects.csv", "problems.csv"} {
		for _, text := range sheet(file)[1] {
			if formula.MatchString(text) {
				t.Errorf("%s holds the formula %q", file, text)
			}
		}
	}
	if got := sheet("objects.csv")[1]; got[0] != "'-1_0" || got[1] != `'=1+1,"<b id=x>\u202e\x1b` || got[6] != "500" {
		t.Errorf("got %q", got)
	}
}

func TestAgainst(t *testing.T) {
	noisy := func(noise ...float64) Request {
		return figuresOnly(t, 2, func(i int) *quality.Measures { m := sound(); m.Noise = noise[i]; return m })
	}
	r := noisy(0.01, 0.09, 0.08, 0.0201)
	r.Against = noisy(0.07, 0.01, 0.01, 0.02).Baked
	html, sheet := written(t, r)
	wantIn(t, html, "2 chunks went from passing to failing, and 1 from failing to passing")
	// The worst chunk is worse too, in the table by measure.
	if better, worse := strings.Count(html, `"badge better"`), strings.Count(html, `"badge worse"`); better != 1 || worse != 3 {
		t.Errorf("%d better and %d worse", better, worse)
	}
	rows := sheet("chunks.csv")
	wantIn(t, strings.Join(rows[0], ",")+strings.Join(rows[1], ","), "noise,noise_before", "0.01,0.07")
}

func TestReportFailsABakeThatIsNotCurrent(t *testing.T) {
	r := figuresOnly(t, 2, func(int) *quality.Measures { return sound() })
	html, _ := written(t, r)
	wantIn(t, html, "✓ Passed")

	r.Chunks[1].State, r.Chunks[1].Reason = build.Stale, "Crate moved"
	r.Chunks[2].Measures = nil
	html, _ = written(t, r)
	wantIn(t, html, "2 failures in 2 of 4 chunks", "Crate moved", "The bake is missing")
}

func TestLargeWorldStaysSmallAndSaysWhatIsLeftOut(t *testing.T) {
	html, sheet := written(t, figuresOnly(t, 32, func(i int) *quality.Measures {
		m := sound()
		for k := range 4 {
			addSeam(m, quality.ObjectJoint, fmt.Sprint("Road", i), fmt.Sprint("Kerb", k), 0.02)
		}
		return m
	}))
	if len(html) > 2<<20 {
		t.Errorf("without pictures the report takes %d bytes", len(html))
	}
	wantIn(t, html, "first 200 of 1,024. All are in failures.csv", "200 of 4,096", "first 50 of 4,096")
	if seams, chunks := len(sheet("seams.csv")), len(sheet("chunks.csv")); seams != 4097 || chunks != 1025 {
		t.Errorf("%d rows of seams and %d of chunks", seams, chunks)
	}
}

func TestSumWeighsByMappedTexels(t *testing.T) {
	small, large := sound(), sound()
	large.Texels.Mapped, large.Noise, large.Seams.Border.Shipped.P99 = 2100, 0.05, 0.02
	sum := Sum([]build.ChunkPlan{{Measures: large}, {}, {Measures: small}})
	if got := fmt.Sprintf("%d %.3f %v %d %d", sum.Texels.Total(), sum.Noise, BorderSeam.Of(sum), sum.Memory.GPU>>20, sum.Memory.Bake>>20); got != "3400 0.040 0.02 2 1" {
		t.Errorf("got %s", got)
	}
}

func TestThePageLeadsWithTheWorstAndLinksSeamsToTheMap(t *testing.T) {
	r := figuresOnly(t, 2, func(i int) *quality.Measures {
		m := sound()
		m.Noise = []float64{0.01, 0.09, 0.4, 0.06}[i]
		m.Seams.Worst = []quality.Seam{{Kind: quality.ChartEdge, Shipped: 0.03, Position: mgl64.Vec3{-16, 0, 48}}}
		return m
	})
	r.Config.Gates.Buried = 0
	html, _ := written(t, r)
	top, rest, _ := strings.Cut(html[strings.Index(html, "<main>"):], "<h3>")
	wantIn(t, top, ">-1_1<", "Noise: 40.0%", "Raise trace.samples")
	on, off, _ := strings.Cut(rest, "<details>")
	if strings.Contains(top+on, "Buried texels") || !strings.Contains(off, "Worst border/joint") {
		t.Error("a gate that is off is not folded away")
	}
	wantIn(t, html, `href="#pin-1"`, `id="pin-1" href="#seam-1" style="left:25.00%;top:75.00%"`, `id="seam-1"`)
}
