package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/export"
	"kiln/internal/project"
	"kiln/scene/quality"
)

func (a *app) exportCommand() *cobra.Command {
	var to string
	targets := strings.Join(config.TargetNames, ", ") + ", or the name of an [[export]]"
	cmd := &cobra.Command{
		Use:   "export TARGET [DIR or FILE]",
		Short: "Write the bake as an engine loads it",
		Long: `Write baked/ in the form that an engine loads, measure it as the engine will decode it, and exit with
status 1 if it fails a gate. Nothing is baked.

TARGET is ` + targets + ` in kiln.toml. "kiln bake" and "kiln watch" keep
every [[export]] current by themselves.`,
		Example: `  kiln export unity --to ../Game/Assets/Light
  kiln export gltf --set export.encoding=bc6h --set export.container=dds
  kiln export unity --set export.encoding=astc --set export.stream_memory=48MiB`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give a target: " + targets)
			}
			return onePath(cmd, args[1:])
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return config.TargetNames, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.export(cmd.Context(), args[0], to, a.project(args[1:]))
		},
	}
	a.projectFlags(cmd)
	a.machineFlags(cmd)
	cmd.Flags().Lookup("out").Usage = "the `folder` that holds the bake (default DIR/baked)"
	cmd.Flags().StringVar(&to, "to", "", "the `folder` to write into (default the profile's, or DIR/export/TARGET)")
	_ = cmd.MarkFlagDirname("to") // fails only for a flag that does not exist
	cmd.AddCommand(a.blenderAddonCommand(), a.threePackageCommand(), a.unityPackageCommand())
	return cmd
}

// exportRequest reads the project's settings. It takes those of the profile out of the options.
func exportRequest(name, to string, o *build.Options) (r export.Request, err error) {
	if _, err := os.Stat(o.Dir); err != nil {
		return r, fmt.Errorf("there is no folder or file %s", o.Dir)
	}
	var own, others []string
	for _, set := range o.Sets {
		if strings.HasPrefix(strings.TrimSpace(set), "export.") {
			own = append(own, set)
		} else {
			others = append(others, set)
		}
	}
	o.Sets, r.Threads, r.Memory = others, o.Threads, o.Memory/2
	r.Project, r.Baked = folders(*o)
	if !isFolder(o.Dir) {
		r.Alone = filepath.Base(o.Dir)
	}
	if r.Config, err = config.Load(r.Project, others); err != nil {
		return r, err
	}
	r.Profile, err = r.Config.Profile(name, own)
	if err == nil && to != "" {
		r.Profile.To, err = filepath.Abs(to)
	}
	return r, err
}

func (a *app) export(ctx context.Context, name, to string, o build.Options) error {
	start := time.Now()
	r, err := exportRequest(name, to, &o)
	if err != nil {
		return project.BadInput(err)
	}
	f := standingOf(ctx, o)
	if f != nil {
		for _, chunk := range f.Chunks {
			r.Planned = append(r.Planned, chunk.ID)
		}
	}
	var showing sync.Mutex
	r.Progress = func(done, all int) {
		showing.Lock()
		defer showing.Unlock()
		if !a.json && a.columns() > 0 {
			a.showStatus(fmt.Sprintf("Exporting: %d of %d", done, all))
		}
	}
	result, err := export.Run(ctx, r)
	if err != nil {
		return err
	}
	if f != nil {
		// This export's own failures follow in full.
		own := func(failure quality.Failure) bool { return failure.Profile == r.Profile.Name }
		f.Standing.Exports = slices.DeleteFunc(f.Standing.Exports, own)
	}
	if v := a.warnIfOutdated(f); v != nil && slices.ContainsFunc(v.All(), func(f quality.Failure) bool { return !f.Outdated() }) {
		a.warn("kiln check fails, and says where: " + v.Summary(len(f.Standing.Chunks)))
	}
	if result.Kept != "" {
		a.warn(result.Kept)
	}
	a.showExport(result, time.Since(start).Seconds())
	if result.Clipping != "" {
		a.warn(result.Clipping)
	}
	a.showExportFailures(result.Failures)
	if len(result.Failures) > 0 {
		return errGates
	}
	return nil
}

func (c *console) showExport(r *export.Report, seconds float64) {
	for _, chunk := range r.Chunks {
		c.sendOwn("export_measured", struct {
			Profile string `json:"profile"`
			export.ChunkReport
		}{r.Profile, chunk})
	}
	summary := r.Summary()
	summary.Seconds = seconds
	c.send(summary)

	const mostRows = 12
	chunks := slices.SortedStableFunc(slices.Values(r.Chunks), func(a, b export.ChunkReport) int { return cmp.Compare(b.Memory.Total(), a.Memory.Total()) })
	rows := [][]string{{"CHUNK", "GPU MEMORY", "ERROR", "SEAMS", "AS BAKED", "CLIPPED"}}
	for _, chunk := range chunks[:min(len(chunks), mostRows)] {
		rows = append(rows, []string{chunk.Chunk, plain.Bytes(chunk.Memory.Total()), plain.Percent(chunk.EncodingError().Value),
			plain.Percent(chunk.Seam().Value), plain.Percent(chunk.Seam().Baked), plain.Number(chunk.Clipped)})
	}
	c.table(rows, 1, 2, 3, 4, 5)
	if len(chunks) > mostRows {
		c.say("and %s smaller; --json lists all", plain.Number(len(chunks)-mostRows))
	}
	c.say("")
	summary.Failures = nil // they follow in full
	c.sayExported(summary)
}

func (c *console) sayExported(e build.Exported) {
	c.say("Exported %s to %s: %s of %s written.", e.Profile, nearby(e.Folder), plain.Number(e.Written), plain.Count(e.Chunks, "chunk"))
	c.say("  Memory    %s on a GPU; at most %s within %g m of a viewer", plain.Bytes(e.Memory), plain.Bytes(e.StreamMemory), e.StreamRadius)
	c.say("  Decoded   %s error and %s at seams (worst chunk's 99th percentile); %s clipped",
		plain.Percent(e.EncodingError), plain.Percent(e.Seam), plain.Count(e.Clipped, "texel"))
	if len(e.Failures) > 0 {
		c.say("  Gates     %s; kiln check says where, and what to try", plain.Count(len(e.Failures), "failure"))
	}
}

// nearby shortens a path that is below the working folder.
func nearby(path string) string {
	here, _ := filepath.Abs(".") // without it the path stays long
	if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

func (c *console) showExportFailures(failures []quality.Failure) {
	for _, f := range failures {
		var place quality.Place
		if f.Position != nil {
			place = quality.Place{Object: f.Objects[0], Position: *f.Position}
		}
		c.sendOwn("export_failure", struct {
			Profile string        `json:"profile"`
			Gate    string        `json:"gate"`
			Chunk   string        `json:"chunk,omitempty"`
			Value   float64       `json:"value"`
			Limit   float64       `json:"limit"`
			What    string        `json:"what"`
			Place   quality.Place `json:"place,omitzero"`
			Remedy  string        `json:"remedy"`
		}{f.Profile, f.Gate, f.Chunk, f.Value, f.Limit, f.What, place, f.Remedy})
		c.say("FAIL  export %s  %s", strings.TrimSpace(f.Profile+" "+f.Chunk), f.What)
		if place.Object.File != "" {
			c.say("      where  %s", f.Where())
		}
		c.say("      try    %s", f.Remedy)
		c.say("")
	}
}
