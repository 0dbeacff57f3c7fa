package report

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/render"
)

// The most rows and pictures that the page holds, so that it stays small for any world.
const (
	mostRows     = 200
	mostChunks   = 2048
	mostObjects  = 50
	mostCloseUps = 12
	mostPages    = 24
	pagesBudget  = 3 << 20 // bytes of pictures
)

//go:generate npx --yes --package typescript@5.9 tsc --project page

var (
	//go:embed page/report.html
	layout string
	//go:embed page/report.css
	style string
	//go:embed page/sort.js
	script string
)

// page is all that the template shows.
type page struct {
	Project, Written, About string
	Passed                  bool
	Headline                string
	Tiles                   []tile

	Gates, Failures table
	Map             worldMap
	Changes         *changes
	CloseUps        []closeUp
	Seams, Waived   table
	Unused          []config.Waiver
	Chunks          table
	Problems        table
	Objects         table
	Pages           []pagePicture
	PagesLeft       string
	Fault           error // why a picture could not be drawn

	Style  template.CSS
	Script template.JS
	Policy string
}

// author holds what the page is made from.
type author struct {
	*artist
	config   *config.Config
	now, old *bake
	verdict  *Verdict
	failures map[string]int    // by chunk
	anchors  map[string]string // the chunks that have a row
}

func writePage(ctx context.Context, dir string, c *config.Config, now, old *bake, v *Verdict) ([]byte, error) {
	a := &author{
		artist: &artist{viewer: render.NewViewer(now.dir, 0)},
		config: c, now: now, old: old, verdict: v, failures: map[string]int{}, anchors: map[string]string{},
	}
	for _, f := range v.All() {
		a.failures[f.Chunk]++
	}
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	hash := sha256.Sum256([]byte(script))
	p := page{
		Project: filepath.Base(dir), Written: time.Now().Format("2 January 2006, 15:04 MST"),
		Passed: v.Passed(), Unused: v.Unused,
		Style: template.CSS(style) + layerRules(), Script: template.JS(script),
		Policy: "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'",
	}
	p.Chunks = a.chunkTable() // first, as the other tables link to its rows
	p.About, p.Headline, p.Tiles = a.about(), a.headline(), a.tiles()
	p.Gates, p.Failures, p.Problems, p.Objects = a.gateTable(), a.failureTable(), a.problemTable(), a.objectTable()
	p.Seams, p.Waived = a.seamTable(), a.waivedTable()
	if old != nil {
		p.Changes = a.changes()
	}
	p.Map = a.worldMap(ctx) // first of the pictures, as it settles the exposure
	p.CloseUps = a.closeUps(ctx)
	p.Pages, p.PagesLeft = a.pages(ctx)
	p.Fault = a.fault
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	t, err := template.New("report").Funcs(template.FuncMap{"text": plain.Text}).Parse(layout)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = t.Execute(&html, p)
	return html.Bytes(), err
}

// about describes the bake, whatever kiln.toml now says.
func (a *author) about() string {
	objects := 0
	var densities, samples, bounces []float64
	for _, chunk := range measured(a.now.chunks) {
		objects += len(chunk.Measures.Objects)
		if s := chunk.Baked; s.Samples > 0 {
			densities = append(densities, s.TexelsPerMeter)
			samples = append(samples, float64(s.Samples))
			bounces = append(bounces, float64(s.Bounces))
		}
	}
	parts := []string{plain.Count(len(measured(a.now.chunks)), "chunk"), plain.Count(objects, "lightmapped object")}
	if len(samples) > 0 {
		parts = append(parts, span(densities, "texel")+" a metre", span(samples, "sample"), span(bounces, "bounce"))
	}
	return strings.Join(parts, " · ")
}

// span writes a figure that chunks may differ in: "16 samples", or "16 to 128 samples".
func span(values []float64, noun string) string {
	low, high := slices.Min(values), slices.Max(values)
	switch {
	case low != high:
		return fmt.Sprintf("%g to %g %ss", low, high, noun)
	case low == 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%g %ss", low, noun)
}

func (a *author) headline() string {
	line := "Every chunk is current and within every gate."
	if !a.verdict.Passed() {
		line = a.verdict.Summary(len(a.now.chunks))
	}
	if n := len(a.verdict.Waived()); n > 0 {
		line += fmt.Sprintf(" Waivers cover %s.", plain.Count(n, "seam"))
	}
	return line
}

// tile is one headline figure.
type tile struct{ Title, Figure, Note string }

func (a *author) tiles() []tile {
	sum := Sum(a.now.chunks)
	raw := func(p99 float64) string { return "worst chunk; " + plain.Percent(p99) + " raw" }
	return []tile{
		{BorderSeam.Title, plain.Percent(BorderSeam.Of(sum)), raw(sum.Seams.Border.Raw.P99)},
		{JointSeam.Title, plain.Percent(JointSeam.Of(sum)), raw(sum.Seams.Joint.Raw.P99)},
		{Noise.Title, plain.Percent(sum.Noise), "mean over the world"},
		{Coverage.Title, plain.Percent(Coverage.Of(sum)), "of " + plain.Count(sum.Texels.Total(), "texel")},
		{GPUMemory.Title, plain.Bytes(sum.Memory.GPU), plain.Bytes(sum.Memory.Disk) + " on disk"},
	}
}
