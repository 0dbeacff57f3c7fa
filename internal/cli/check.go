package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"kiln/internal/base/plain"
	"kiln/internal/project"
	"kiln/internal/report"
	"kiln/scene/quality"
)

func (a *app) checkCommand() *cobra.Command {
	return a.command("check [DIR or FILE]", "Hold the bake to the quality gates",
		`Hold every chunk to the limits under [gates] in kiln.toml. Print what fails, where, and what to try,
and exit with status 1. A stale or missing bake fails too. Each [[export]] is held to its own limits.
Nothing is baked.`, a.check, a.projectFlags)
}

func (a *app) check(ctx context.Context) error {
	f, err := a.forecast(ctx, false)
	if err != nil {
		return err
	}
	v := report.Review(f.BakeStatus)
	chunks := len(f.BakeStatus.Chunks)
	for _, failure := range v.Failures {
		a.send("failure", failure)
	}
	for _, group := range report.Group(v.Failures) {
		a.sayFailure(plain.List(group.Chunks, maxNamed), group.Failure)
	}
	a.showExportFailures(v.Exports)
	waived := v.Waived()
	for _, s := range waived {
		objects := []quality.Object{s.Sides[0].Object, s.Sides[1].Object}
		a.send("waived", struct {
			Chunk    string           `json:"chunk"`
			Kind     quality.SeamKind `json:"kind"`
			Objects  []quality.Object `json:"objects"`
			Position [3]float64       `json:"position"`
			Value    float64          `json:"value"`
			Reason   string           `json:"reason"`
		}{s.Chunk, s.Kind, objects, s.Position, s.Shipped, s.Waiver})
		a.say("WAIVED  %s  %s seam of %s, %s at %s: %s",
			s.Chunk, s.Kind, plain.Percent(s.Shipped), quality.Names(objects...), plain.Position(s.Position), s.Waiver)
	}
	for _, w := range v.Unused {
		a.send("unused_waiver", fields{"objects": w.Objects, "reason": w.Reason})
		a.say("NOTE  The waiver for %s and %s matches no seam. Check the names, or remove it.",
			w.Objects[0], w.Objects[1])
	}
	a.send("checked", struct {
		Passed   bool `json:"passed"`
		Chunks   int  `json:"chunks"`
		Failures int  `json:"failures"`
		Waived   int  `json:"waived"`
	}{v.Passed(), chunks, len(v.All()), len(waived)})
	if !v.Passed() {
		a.say("Failed: %s", v.Summary(chunks))
		return errGates
	}
	a.say("Passed: %s, current and within every gate.", plain.Count(chunks, "chunk"))
	return nil
}

func (c *console) sayFailure(of string, f quality.Failure) {
	c.say("FAIL  %s  %s", of, f.What)
	for _, line := range [][2]string{{"where", f.Where()}, {"cause", f.Cause}, {"try", f.Remedy}} {
		if line[1] != "" {
			c.say("      %-5s  %s", line[0], line[1])
		}
	}
	c.say("")
}

func (c *console) showExportFailures(failures []quality.Failure) {
	for _, f := range failures {
		var place quality.Place
		if f.Position != nil {
			place = quality.Place{Object: f.Objects[0], Position: *f.Position}
		}
		c.send("export_failure", struct {
			Profile string        `json:"profile"`
			Gate    string        `json:"gate"`
			Chunk   string        `json:"chunk,omitempty"`
			Value   float64       `json:"value"`
			Limit   float64       `json:"limit"`
			What    string        `json:"what"`
			Place   quality.Place `json:"place,omitzero"`
			Remedy  string        `json:"remedy"`
		}{f.Profile, f.Gate, f.Chunk, f.Value, f.Limit, f.What, place, f.Remedy})
		c.sayFailure("export "+strings.TrimSpace(f.Profile+" "+f.Chunk), f)
	}
}

func (a *app) reportCommand() *cobra.Command {
	var r report.Request
	cmd := a.command("report [DIR or FILE]", "Write the quality report, as HTML and CSV",
		`Write report.html, one file that needs no network: the verdict, a map, the worst seams, problems and
pages. The same tables go beside it in full, as CSV. The exit status is 0 whatever the verdict.`,
		func(ctx context.Context) error { return a.report(ctx, r) }, a.projectFlags)
	cmd.Flags().StringVar(&r.To, "to", "", "the `folder` to write into (default DIR/kiln-report)")
	cmd.Flags().StringVar(&r.Against, "against", "", "an older output `folder`, to show what got better or worse")
	cmd.Flags().StringVar(&r.Scenario, "scenario", "", "the `name` of the scenario to show (default the first)")
	return cmd
}

func (a *app) report(ctx context.Context, r report.Request) error {
	f, err := a.forecast(ctx, false)
	if err != nil {
		return err
	}
	r.BakeStatus = f.BakeStatus
	r.Dir, r.Baked = a.folders()
	path, err := report.Write(ctx, r)
	if errors.Is(err, report.ErrNoBake) {
		return project.BadInput(err)
	} else if err != nil {
		return err
	}
	a.send("reported", fields{"file": path})
	a.say("Wrote %s, with CSV files beside it.", path)
	if v := report.Review(f.BakeStatus); !v.Passed() {
		a.say("Failed: %s", v.Summary(len(f.BakeStatus.Chunks)))
	}
	return nil
}
