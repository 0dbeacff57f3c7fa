package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"kiln/config"
	"kiln/engines/blender"
	"kiln/engines/godot"
	"kiln/engines/unity"
	"kiln/internal/base/ledger"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/export"
	"kiln/internal/export/three"
	"kiln/internal/project"
	"kiln/scene/quality"
)

func (a *app) exportCommand() *cobra.Command {
	var name, to, scenario string
	targets := strings.Join(config.TargetNames, ", ") + ", or the name of an [[export]]"
	cmd := a.command("export TARGET [DIR or FILE]", "Write the bake as an engine loads it",
		`Write baked/ in the form that an engine loads, measure it as the engine will decode it, and exit with
status 1 if it fails a gate. Nothing is baked.

TARGET is `+targets+` in kiln.toml. "kiln bake" and "kiln watch" keep
every [[export]] current by themselves.`,
		func(ctx context.Context) error { return a.export(ctx, name, to, scenario) }, a.projectFlags)
	cmd.Example = `  kiln export unity --to ../Game/Assets/Light
  kiln export glb --scenario night --to export/night
  kiln export gltf --set export.encoding=bc6h --set export.container=dds
  kiln export unity --set export.encoding=astc --set export.stream_memory=48MiB`
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("give a target: " + targets)
		}
		name = args[0]
		return a.onePath(cmd, args[1:])
	}
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveFilterDirs
		}
		return config.TargetNames, cobra.ShellCompDirectiveNoFileComp
	}
	cmd.Flags().Lookup("out").Usage = "the `folder` that holds the bake (default DIR/baked)"
	cmd.Flags().StringVar(&to, "to", "", "the `folder` to write into (default the profile's, or DIR/export/TARGET)")
	cmd.Flags().StringVar(&scenario, "scenario", "",
		"the `name` of the one scenario to write (default the profile's)")
	for _, p := range enginePackages {
		cmd.AddCommand(a.packageCommand(p))
	}
	return cmd
}

// enginePackage is something that runs inside another program.
type enginePackage struct {
	command, what, form string
	out, outUsage       string // the default of --out, and its help
	write               func(out string) error
	next                string // what the user does with it
}

var enginePackages = []enginePackage{{
	"blender-addon", "the add-on for Blender", " 3.4 and later, as a zip to install from Edit > Preferences > Add-ons",
	"kiln-blender.zip", "the zip `file`", archiveWriter(".zip", blender.Addon),
	"Install it from Blender's Edit > Preferences > Add-ons, and tick Kiln.",
}, {
	"godot-addon", "the add-on for Godot", " 4.6 and later, as a folder for a Godot project's addons folder",
	"addons/kiln", "the `folder`", writeGodotAddon,
	"In Godot, enable Kiln in Project > Project Settings > Plugins.",
}, {
	"three-package", "the package for three.js", ", as TypeScript and as JavaScript modules that need no build",
	"kiln-three", "the `folder`", writeThreePackage,
	"Give that folder to npm install, or import its dist/index.js.",
}, {
	"unity-package", "the package for Unity", " 2022.3 and later, as a tarball to add in Window > Package Manager",
	"kiln-unity.tgz", "the tarball `file`", archiveWriter(".tgz", unity.Package),
	"In Unity's Package Manager, choose Add package from tarball.",
}}

func (a *app) packageCommand(p enginePackage) *cobra.Command {
	cmd := a.command(p.command, "Write "+p.what, "Write "+p.what+p.form+".", func(context.Context) error {
		err := p.write(p.out)
		if err == nil {
			a.say("Wrote %s. %s", p.out, p.next)
		}
		return err
	})
	cmd.Flags().StringVar(&p.out, "out", p.out, p.outUsage+" to write")
	return cmd
}

func archiveWriter(extension string, archive func() ([]byte, error)) func(out string) error {
	return func(out string) error {
		if !strings.EqualFold(filepath.Ext(out), extension) {
			return project.BadInputf("--out must name a %s file, not %q", extension, out)
		}
		data, err := archive()
		if err != nil {
			return err
		}
		return ledger.WriteFile("package", out, data)
	}
}

func writeGodotAddon(out string) error {
	if out == "" {
		return project.BadInputf("--out needs a folder")
	}
	var files []ledger.File
	addon := godot.Addon()
	for _, name := range slices.Sorted(maps.Keys(addon)) {
		files = append(files, ledger.File{Name: name, Data: addon[name]})
	}
	return ledger.Open(out, "package").Write(files...)
}

func writeThreePackage(out string) error {
	if out == "" {
		return project.BadInputf("--out needs a folder")
	}
	return project.BadInput(three.WritePackage(out))
}

// exportRequest reads the project's settings. It takes those of the profile out of the options.
func (a *app) exportRequest(name, to string) (r export.Request, err error) {
	p, err := project.Find(a.options.Dir, a.options.Out)
	if err != nil {
		return r, err
	}
	var own, others []string
	for _, set := range a.options.Sets {
		if strings.HasPrefix(strings.TrimSpace(set), "export.") {
			own = append(own, set)
		} else {
			others = append(others, set)
		}
	}
	a.options.Sets = others
	r.ExportSource = build.ExportSource{Alone: p.Alone, Threads: a.options.Threads, Memory: a.options.Memory / 2}
	r.Project, r.Baked = a.folders()
	if r.Config, err = config.Load(r.Project, others); err != nil {
		return r, err
	}
	r.Profile, err = r.Config.Profile(name, own)
	if err == nil && to != "" {
		r.Profile.To, err = filepath.Abs(to)
	}
	return r, err
}

func (a *app) export(ctx context.Context, name, to, scenario string) error {
	start := time.Now()
	if scenario != "" {
		a.options.Sets = append(a.options.Sets, "export.scenario="+scenario)
	}
	r, err := a.exportRequest(name, to)
	if err != nil {
		return project.BadInput(err)
	}
	f := a.compareWithScenes(ctx)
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
		f.BakeStatus.Exports = slices.DeleteFunc(f.BakeStatus.Exports, own)
	}
	isFlaw := func(f quality.Failure) bool { return !f.Outdated() }
	if v := a.warnIfOutdated(f); v != nil && slices.ContainsFunc(v.All(), isFlaw) {
		a.warn("kiln check fails, and says where: " + v.Summary(len(f.BakeStatus.Chunks)))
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
		c.send("export_measured", struct {
			Profile string `json:"profile"`
			export.ChunkReport
		}{r.Profile, chunk})
	}
	summary := r.Summary()
	summary.Seconds = seconds
	c.send(summary.Kind(), summary)

	const maxRows = 12
	chunks := slices.SortedStableFunc(slices.Values(r.Chunks), func(a, b export.ChunkReport) int {
		return cmp.Compare(b.Memory.Total(), a.Memory.Total())
	})
	rows := [][]string{{"CHUNK", "GPU MEMORY", "ERROR", "SEAMS", "AS BAKED", "CLIPPED"}}
	for _, chunk := range chunks[:min(len(chunks), maxRows)] {
		name := strings.TrimSpace(chunk.Chunk + " " + plain.Text(chunk.Scenario))
		rows = append(rows, []string{
			name, plain.Bytes(chunk.Memory.Total()), plain.Percent(chunk.EncodingError().Value),
			plain.Percent(chunk.Seam().Value), plain.Percent(chunk.Seam().Baked), plain.Number(chunk.Clipped),
		})
	}
	c.table(rows, 1, 2, 3, 4, 5)
	if len(chunks) > maxRows {
		c.say("and %s smaller; --json lists all", plain.Number(len(chunks)-maxRows))
	}
	c.say("")
	summary.Failures = nil // they follow in full
	c.sayExported(summary)
}

func (c *console) sayExported(e build.Exported) {
	c.say("Exported %s to %s: %s of %s written.",
		e.Profile, nearby(e.Folder), plain.Number(e.Written), plain.Count(e.Chunks, "chunk"))
	c.say("  Memory    %s on a GPU; at most %s within %g m of a viewer",
		plain.Bytes(e.Memory), plain.Bytes(e.StreamMemory), e.StreamRadius)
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
