package cli

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"kiln/config"
	"kiln/internal/build"
	"kiln/scene/quality"
)

// narrate returns what a round with awkward names prints.
func narrate(columns int, asJSON bool) (stdout, stderr string) {
	const id = "a\x1b[2J\u009b\u202e"
	var out, errs strings.Builder
	c := &console{out: &out, errs: &errs, json: asJSON, columns: func() int { return columns }}
	n := (&app{console: c, options: build.Options{Dir: "."}}).narrator(true)
	m := &quality.Measures{Texels: quality.Texels{Mapped: 600, Empty: 400, Density: 1}, Memory: quality.Memory{GPU: 3 << 20}}
	m.Seams.Border.Shipped.P99 = 0.02
	for _, e := range []build.Event{
		build.Changed{Files: []string{id}},
		build.Planned{Config: config.Default(), Edits: []string{id}, Chunks: []build.ChunkPlan{{ID: id, State: build.Stale}}},
		build.Progress{Seconds: 11, Done: 0.5, Left: 12, Queued: 1, Memory: build.MemoryUse{Process: 80 << 20}},
		build.Warning{Message: "mind " + id},
		build.Baked{Chunk: id, Reason: "Crate moved"},
		build.Published{Chunk: id},
		build.Measured{Chunk: id, Measures: m},
		build.Idle{
			Tally:      build.Tally{Seconds: 23, Traced: 1, Published: 1},
			BakeStatus: build.BakeStatus{Chunks: []build.ChunkPlan{{ID: id, State: build.Current, Measures: m}}},
		},
	} {
		n.tell(e)
	}
	return out.String(), errs.String()
}

func TestEachKindOfOutput(t *testing.T) {
	summary := []string{"Done in 23 s", "baked is current", "60.0% of 1,000 texels", "2.00% at borders", "3.0 MiB on a GPU", "80.0 MiB", "failed in 1 chunk"}
	for name, c := range map[string]struct {
		columns int
		json    bool
		want    []string
	}{
		"pipe":     {0, false, append(summary, "50% done, 12 s left", ": Crate moved")},
		"terminal": {80, false, append(summary, "\r█", "50%  12 s left", " \rDone")},
		"json":     {80, true, []string{`{"event":"baked","chunk":"a\u001b[2J\u009b\u202e"`, `{"event":"warning"`}},
	} {
		stdout, stderr := narrate(c.columns, c.json)
		for _, want := range c.want {
			if !strings.Contains(stdout, want) {
				t.Errorf("%s: no %q in\n%s", name, want, stdout)
			}
		}
		if !strings.HasPrefix(stderr, `kiln: warning: mind a\x1b`) {
			t.Errorf("%s: standard error has %q", name, stderr)
		}
		if strings.ContainsFunc(stdout+stderr, func(r rune) bool {
			return r != '\n' && (r != '\r' || name != "terminal") && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
		}) {
			t.Errorf("%s: a control character is in %q", name, stdout+stderr)
		}
	}
}

func TestBarFitsAnyTerminal(t *testing.T) {
	for width := range 130 {
		for _, done := range []float64{-1, 0, 0.5, 1, 2} {
			if line := bar(build.Progress{Done: done, Left: 4000, Queued: 1024}, width); ansi.StringWidth(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
	}
}
