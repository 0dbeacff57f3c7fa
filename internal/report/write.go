package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/build"
	"kiln/internal/project"
	"kiln/scene/quality"
)

// Request says which bake to report on.
type Request struct {
	Dir   string // the project's folder
	Baked string // its output folder
	build.BakeStatus

	To       string // the folder to write into; Dir/kiln-report if empty
	Against  string // an older output folder to compare with, if any
	Scenario string // the one to show; the first if empty. The verdict is on them all.
}

const pageName = "report.html"

// ErrNoBake is what Write's error wraps when a folder holds no bake.
var ErrNoBake = errors.New("holds no bake")

// Write writes report.html, and beside it the tables in full as CSV. It returns the path of the HTML
// file. It takes no lock, and reads only baked files.
func Write(ctx context.Context, r Request) (string, error) {
	now, err := readBake(ctx, r.Baked, r.Scenario, "run kiln bake first")
	if err != nil {
		return "", err
	}
	if r.Scenario != "" && r.Scenario != now.scenario {
		_, err := baked.OpenScenario(r.Baked, r.Scenario) // which says what it has instead
		return "", project.BadInput(err)
	}
	now.all = slices.Clone(r.Chunks)
	slices.SortFunc(now.all, func(x, y build.ChunkPlan) int { return cmp.Compare(x.ID, y.ID) })
	now.chunks = inScenario(now.all, now.scenario)
	to := ledger.Open(cmp.Or(r.To, filepath.Join(r.Dir, "kiln-report")), "report")
	if err := claim(to, r.Dir, now); err != nil {
		return "", err
	}
	var old *bake
	if r.Against != "" {
		if old, err = readBake(ctx, r.Against, now.scenario, "name a copy of an earlier baked folder"); err != nil {
			return "", err
		}
	}
	verdict := Review(r.BakeStatus)
	verdict.Seams = ListSeams(r.Config, now.chunks)
	files := csvFiles(r.Config, now, old, verdict)
	page, err := writePage(ctx, r.Dir, r.Config, now, old, verdict)
	if err == nil {
		err = to.Write(append(files, ledger.File{Name: pageName, Data: page})...)
	}
	if err == nil {
		_, err = to.Prune(func(string) bool { return true })
	}
	return to.Path(pageName), err
}

// claim refuses a folder in which a report would replace anything but one of the same project.
func claim(to *ledger.Folder, project string, now *bake) error {
	names := slices.AppendSeq([]string{pageName}, maps.Keys(sheetHeads))
	slices.Sort(names)
	// A report with no ledger, as in a clone, is known by how its files start.
	if len(to.Names()) == 0 {
		to.Adopt(pageName, func(text []byte) bool { return bytes.Contains(text, []byte(" · Kiln report</title>")) })
		for name, head := range sheetHeads {
			start := []byte(byteOrderMark + head)
			to.Adopt(name, func(text []byte) bool { return len(to.Names()) > 0 && bytes.HasPrefix(text, start) })
		}
	}
	own := func() (sources []ledger.Source) {
		for _, o := range Objects(now.chunks) {
			sources = append(sources, ledger.Source{File: inert(o.Item.Object.File), Object: inert(o.Item.Object.Name)})
		}
		return sources
	}
	held := func() (sources []ledger.Source) {
		text, _ := os.ReadFile(to.Path(objectsName)) // with none, it holds no report
		rows, _ := csv.NewReader(bytes.NewReader(text)).ReadAll()
		for _, row := range rows[min(len(rows), 1):] {
			sources = append(sources, ledger.Source{File: row[2], Object: row[1]})
		}
		return sources
	}
	if err := to.Check(names...); err != nil {
		return err
	}
	return to.Claim(ledger.Project{Dir: project, Sources: own}, held)
}

// bake is the figures of an output folder.
type bake struct {
	dir      string
	stage    baked.World
	copies   []baked.Placement
	scenario string // that it shows, if it has any
	chunks   []build.ChunkPlan
	all      []build.ChunkPlan // the same, with the figures of every scenario
}

// readBake reads the first scenario of a bake that lacks the one named.
func readBake(ctx context.Context, dir, scenario, remedy string) (*bake, error) {
	folder, err := baked.Open(dir)
	if err == nil && slices.Contains(folder.Scenarios(), scenario) {
		folder, err = folder.InScenario(scenario)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w; %s", dir, ErrNoBake, remedy)
	} else if err != nil {
		return nil, err
	}
	b := &bake{dir: dir, stage: folder.World(), copies: folder.Placements(), scenario: folder.Scenario()}
	for _, entry := range folder.Entries() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		chunk := build.ChunkPlan{ID: entry.ID, Bounds: entry.Bounds}
		// A bake that was killed can leave a chunk without figures. It fails as not baked.
		if stamp, err := folder.Stamp(entry.ID); err == nil {
			chunk.Measures = &stamp.Measures
		}
		b.chunks = append(b.chunks, chunk)
	}
	return b, nil
}

// measured returns the chunks that have been baked.
func measured(chunks []build.ChunkPlan) []build.ChunkPlan {
	return slices.DeleteFunc(slices.Clone(chunks), func(c build.ChunkPlan) bool { return c.Measures == nil })
}

// byID returns each chunk's figures. b may be nil.
func (b *bake) byID() map[string]*quality.Measures {
	figures := map[string]*quality.Measures{}
	if b != nil {
		for _, chunk := range b.chunks {
			figures[chunk.ID] = chunk.Measures
		}
	}
	return figures
}
