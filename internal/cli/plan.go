package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"kiln/internal/project"

	"github.com/spf13/cobra"

	"kiln/internal/base/plain"
	"kiln/internal/build"
)

func (a *app) planCommand() *cobra.Command {
	return a.command("plan [DIR or FILE]", "Show what a bake would do, and what it would cost",
		`Show the chunks, which are stale and why, their texels, pages and memory, and the time that a bake
would take. Nothing is baked.`, a.plan, a.projectFlags, a.onlyFlag)
}

// forecast plans a project that must hold something, and tells its warnings.
func (a *app) forecast(ctx context.Context, estimate bool) (*build.Forecast, error) {
	f, err := build.Plan(ctx, a.options, estimate)
	if err != nil {
		return nil, err
	}
	for _, warning := range f.Warnings {
		a.warn(warning)
	}
	if len(f.Chunks) == 0 {
		return nil, project.BadInputf("%s holds nothing to bake; Kiln reads glTF, OBJ, .blend, FBX and USD files",
			a.options.Dir)
	}
	return f, nil
}

func (a *app) plan(ctx context.Context) error {
	f, err := a.forecast(ctx, true)
	if err != nil {
		return err
	}
	a.send(f.Kind(), f.Planned)
	a.send("forecast", f.Cost)

	a.say("%s", describeWorld(f.Planned))
	a.say("")
	rows := [][]string{{"CHUNK", "STATE", "OBJECTS", "TEXELS", "MEMORY", "PAGES", "WHY"}}
	var pages, pageTexels int
	var largest int64
	for _, chunk := range f.Chunks {
		rows = append(rows, []string{
			chunk.ID, string(chunk.State), plain.Number(chunk.Objects), plain.Number(chunk.Texels),
			plain.Bytes(chunk.Memory), pageSizes(f.Cost.Pages[chunk.ID]), chunk.Reason,
		})
		largest = max(largest, chunk.Memory)
		for _, size := range f.Cost.Pages[chunk.ID] {
			pages++
			pageTexels += size[0] * size[1]
		}
	}
	a.table(rows, 2, 3, 4)
	a.say("")
	a.say("Pages   %s, with %s in all", plain.Number(pages), plain.Count(pageTexels, "texel"))
	a.say("Memory  %s for the largest job, of a budget of %s", plain.Bytes(largest), plain.Bytes(f.Cost.Budget))
	if f.BakeStatus.Manifest != "" {
		a.say("Stale   manifest.json: %s", f.BakeStatus.Manifest)
	}
	if len(inState(f.Chunks, build.Stale))+len(inState(f.Chunks, build.Restitch)) == 0 {
		a.say("Time    none: there is nothing to bake")
	} else if f.Cost.Estimate > 0 {
		a.say("Time    about %s", plain.Seconds(f.Cost.Estimate))
	}
	return nil
}

// pageSizes writes "1024×1024 (3), 512×256".
func pageSizes(sizes [][2]int) string {
	var parts []string
	for len(sizes) > 0 {
		run := 1
		for run < len(sizes) && sizes[run] == sizes[0] {
			run++
		}
		part := fmt.Sprintf("%d×%d", sizes[0][0], sizes[0][1])
		if run > 1 {
			part += fmt.Sprintf(" (%d)", run)
		}
		parts = append(parts, part)
		sizes = sizes[run:]
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}
