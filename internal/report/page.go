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
	maxRows     = 200
	maxChunks   = 2048
	maxObjects  = 50
	maxCloseUps = 12
	maxPages    = 24
	pagesBudget = 3 << 20 // bytes of pictures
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

// page is what the template shows. It calls the exported methods for the tables.
type page struct {
	Project, Written string
	Verdict          *Verdict
	Chunks           table
	Map              worldMap
	CloseUps         []closeUp
	Light            *lightChanges // nil unless there is an older bake
	Pages            []pagePicture
	PagesLeft        string
	Fault            error // the first reason why a picture was left out

	Style      template.CSS
	Script     template.JS
	ScriptHash string

	viewer   *render.Viewer
	config   *config.Config
	now, old *bake
	failures map[string]int    // by chunk
	anchors  map[string]string // the chunks that have a row
}

func writePage(ctx context.Context, dir string, c *config.Config, now, old *bake, v *Verdict) ([]byte, error) {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	hash := sha256.Sum256([]byte(script))
	a := &page{
		Project: filepath.Base(dir), Written: time.Now().Format("2 January 2006, 15:04 MST"), Verdict: v,
		Style:  template.CSS(style) + layerRules(),
		Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
		viewer: render.NewScenarioViewer(now.dir, now.scenario, 0), config: c, now: now, old: old,
		failures: map[string]int{}, anchors: map[string]string{},
	}
	for _, f := range v.All() {
		a.failures[f.Chunk]++
	}
	a.Chunks = a.chunkTable() // first, as all else links to its rows
	a.Map = a.worldMap(ctx)   // first of the pictures, as it settles the exposure
	a.CloseUps = a.closeUps(ctx)
	a.Light = a.lightChanges(ctx)
	a.Pages, a.PagesLeft = a.pages(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t := template.Must(template.New("report").Funcs(template.FuncMap{"text": plain.Text}).Parse(layout))
	var html bytes.Buffer
	err := t.Execute(&html, a)
	return html.Bytes(), err
}

// About describes the bake, whatever kiln.toml now says.
func (a *page) About() string {
	objects := 0
	var densities, samples, bounces []float64
	for _, chunk := range measured(a.now.chunks) {
		objects += len(chunk.Measures.Objects)
		if s := chunk.Baked; s.Samples > 0 {
			densities = append(densities, s.TexelsPerMeter)
			samples = append(samples, float64(s.Samples))
			if s.Bounces != config.UnlimitedBounces {
				bounces = append(bounces, float64(s.Bounces))
			}
		}
	}
	parts := []string{plain.Count(len(measured(a.now.chunks)), "chunk"), plain.Count(objects, "lightmapped object")}
	if len(samples) > 0 {
		parts = append(parts, span(densities, "texel")+" a metre", span(samples, "sample"))
	}
	if len(bounces) > 0 {
		parts = append(parts, "a limit of "+span(bounces, "bounce"))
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

func (a *page) Headline() string {
	line := "Every chunk is current and within every gate."
	if !a.Verdict.Passed() {
		line = a.Verdict.Summary(len(a.now.chunks))
	}
	if n := len(a.Verdict.Waived()); n > 0 {
		line += fmt.Sprintf(" Waivers cover %s.", plain.Count(n, "seam"))
	}
	return line
}

// Worst returns the first of what blocks shipping, or nil.
func (a *page) Worst() *worst {
	queue := a.Verdict.Queue()
	if len(queue) == 0 {
		return nil
	}
	return &worst{queue[0], a.chunkCell(queue[0].Chunk), len(queue[0].Chunks) - 1}
}

type worst struct {
	*Failures
	Link   cell
	Others int // chunks that fail in the same way
}

// tile is one headline figure.
type tile struct{ Title, Figure, Note string }

func (a *page) Tiles() []tile {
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
