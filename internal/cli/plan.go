package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"kiln/internal/base/plain"
	"kiln/internal/build"
)

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [DIR or FILE]",
		Short: "Show what a bake would do, and what it would cost",
		Long:  "Show the chunks, which are stale and why, their texels, pages and memory, and the time that a bake\nwould take. Nothing is baked.",
		Args:  onePath,
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := a.forecast(cmd.Context(), a.project(args), true)
			if err == nil {
				a.showPlan(f)
			}
			return err
		},
	}
	a.bakeFlags(cmd)
	a.onlyFlag(cmd)
	return cmd
}

// forecast plans a project that must hold something, and tells its warnings.
func (a *app) forecast(ctx context.Context, o build.Options, estimate bool) (*build.Forecast, error) {
	f, err := build.Plan(ctx, o, estimate)
	if err != nil {
		return nil, err
	}
	for _, warning := range f.Warnings {
		a.warn(warning)
	}
	if len(f.Chunks) == 0 {
		return nil, badInput("%s holds nothing to bake; Kiln reads .glb, .gltf and .obj files", o.Dir)
	}
	return f, nil
}

func (c *console) showPlan(f *build.Forecast) {
	c.send(f.Planned)
	c.send(f.Cost)

	c.say("%s", world(f.Planned))
	c.say("")
	rows := [][]string{{"CHUNK", "STATE", "OBJECTS", "TEXELS", "MEMORY", "PAGES", "WHY"}}
	var pages, pageTexels int
	var largest int64
	for _, chunk := range f.Chunks {
		rows = append(rows, []string{chunk.ID, string(chunk.State), plain.Number(chunk.Objects), plain.Number(chunk.Texels),
			plain.Bytes(chunk.Memory), pageSizes(f.Cost.Pages[chunk.ID]), chunk.Reason})
		largest = max(largest, chunk.Memory)
		for _, size := range f.Cost.Pages[chunk.ID] {
			pages, pageTexels = pages+1, pageTexels+size[0]*size[1]
		}
	}
	c.table(rows, 2, 3, 4)
	c.say("")
	c.say("Pages   %s, with %s in all", plain.Number(pages), plain.Count(pageTexels, "texel"))
	c.say("Memory  %s for the largest job, of a budget of %s", plain.Bytes(largest), plain.Bytes(f.Cost.Budget))
	if f.Standing.Manifest != "" {
		c.say("Stale   manifest.json: %s", f.Standing.Manifest)
	}
	if len(inState(f.Chunks, build.Stale))+len(inState(f.Chunks, build.Restitch)) == 0 {
		c.say("Time    none: there is nothing to bake")
	} else {
		c.say("Time    about %s", plain.Seconds(f.Cost.Estimate))
	}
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
		parts, sizes = append(parts, part), sizes[run:]
	}
	if parts == nil {
		return "-"
	}
	return strings.Join(parts, ", ")
}

// table prints rows in columns, of which those in right are aligned right.
func (c *console) table(rows [][]string, right ...int) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(plain.Text(cell)))
		}
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			pad := strings.Repeat(" ", widths[i]-ansi.StringWidth(plain.Text(cell)))
			cells[i] = cell + pad
			if slices.Contains(right, i) {
				cells[i] = pad + cell
			}
		}
		c.say("%s", strings.TrimRight(strings.Join(cells, "  "), " "))
	}
}
