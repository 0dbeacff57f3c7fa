package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/export"
	"kiln/internal/report"
	"kiln/scene/quality"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR or FILE]",
		Short: "Hold the bake to the quality gates",
		Long: `Hold every chunk to the limits under [gates] in kiln.toml. Print what fails, where, and what to try,
and exit with status 1. A stale or missing bake fails too. Each [[export]] is held to its own limits.
Nothing is baked.`,
		Args: onePath,
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := a.forecast(cmd.Context(), a.project(args), false)
			if err != nil {
				return err
			}
			return a.showVerdict(report.Review(f.Standing), len(f.Standing.Chunks))
		},
	}
	a.bakeFlags(cmd)
	return cmd
}

func (c *console) showVerdict(v *report.Verdict, chunks int) error {
	for _, f := range v.Failures {
		c.sendOwn("failure", f)
	}
	for _, group := range report.Group(v.Failures) {
		c.say("FAIL  %s  %s", some(group.Chunks), group.What)
		for _, line := range [][2]string{{"where", group.Where()}, {"cause", group.Cause}, {"try", group.Remedy}} {
			if line[1] != "" {
				c.say("      %-5s  %s", line[0], line[1])
			}
		}
		c.say("")
	}
	c.showExportFailures(v.Exports)
	waived := v.Waived()
	for _, s := range waived {
		c.showWaived(s)
	}
	for _, w := range v.Unused {
		c.showUnused(w)
	}
	c.sendOwn("checked", struct {
		Passed   bool `json:"passed"`
		Chunks   int  `json:"chunks"`
		Failures int  `json:"failures"`
		Waived   int  `json:"waived"`
	}{v.Passed(), chunks, len(v.All()), len(waived)})
	if v.Passed() {
		c.say("Passed: %s, current and within every gate.", plain.Count(chunks, "chunk"))
		return nil
	}
	c.say("Failed: %s", v.Summary(chunks))
	return errGates
}

func (c *console) showWaived(s report.ListedSeam) {
	objects := []quality.Object{s.Sides[0].Object, s.Sides[1].Object}
	c.sendOwn("waived", struct {
		Chunk    string           `json:"chunk"`
		Kind     quality.SeamKind `json:"kind"`
		Objects  []quality.Object `json:"objects"`
		Position [3]float64       `json:"position"`
		Value    float64          `json:"value"`
		Reason   string           `json:"reason"`
	}{s.Chunk, s.Kind, objects, s.Position, s.Shipped, s.Waiver})
	c.say("WAIVED  %s  %s seam of %s, %s at %s: %s",
		s.Chunk, s.Kind, plain.Percent(s.Shipped), quality.Names(objects...), plain.Position(s.Position), s.Waiver)
}

func (c *console) showUnused(w config.Waiver) {
	c.sendOwn("unused_waiver", struct {
		Objects [2]string `json:"objects"`
		Reason  string    `json:"reason"`
	}{w.Objects, w.Reason})
	c.say("NOTE  The waiver for %s and %s matches no seam. Check the names, or remove it.", w.Objects[0], w.Objects[1])
}

// standingOf is for a command that reads only the bake. It returns nil where the project has no scenes to compare with.
func standingOf(ctx context.Context, o build.Options) *build.Forecast {
	dir, out := folders(o)
	inProject := func(s ledger.Source) bool {
		_, err := os.Stat(filepath.Join(dir, s.File))
		return err == nil
	}
	// A bake that is named by its folder may be looked at from anywhere.
	if o.Out != "" && !slices.ContainsFunc(baked.Sources(out), inProject) {
		return nil
	}
	o.Exporter = new(export.Exporter)
	f, err := build.Plan(ctx, o, false)
	switch {
	case err != nil && ctx.Err() == nil:
		return &build.Forecast{Standing: build.Standing{Fault: err.Error()}}
	case err != nil || f.Files == 0:
		return nil
	}
	return f
}

// warnIfOutdated tells of a bake that is not known to be current, and returns the verdict, or nil if there is none.
func (c *console) warnIfOutdated(f *build.Forecast) *report.Verdict {
	if f == nil {
		return nil
	}
	v := report.Review(f.Standing)
	var stale []string
	for _, failure := range v.Failures {
		if failure.Outdated() && failure.Chunk != "" {
			stale = append(stale, failure.Chunk)
		}
	}
	if f.Standing.Fault != "" {
		c.warn("the bake may be stale, since the scenes cannot be read: " + f.Standing.Fault)
	} else if len(stale) > 0 {
		c.warn("the bake is older than the scenes or settings in " + some(stale) + "; kiln bake brings it up to date")
	}
	return v
}
