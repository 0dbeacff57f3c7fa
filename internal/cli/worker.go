package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"kiln/internal/base/plain"
	"kiln/internal/cluster"
)

func (a *app) workerCommand() *cobra.Command {
	o := cluster.WorkerOptions{Version: version(), CacheSize: 4 << 30, Tell: a.tellNote}
	var cacheDir string
	cmd := &cobra.Command{
		Use:   "worker --cluster URL",
		Short: "Trace jobs for other machines",
		Long: `Trace jobs from a NATS server until stopped, and then hand back those in hand.

A worker needs no copy of any project. A token goes in NATS_TOKEN, or a user and a password in
NATS_USER and NATS_PASSWORD.`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if o.Access.URL == "" {
				return badInput("kiln worker needs --cluster URL")
			}
			if cacheDir, err = userFolder(cacheDir, "--cache", "worker"); err != nil {
				return err
			}
			host, _ := os.Hostname()
			o.Access, o.Name = o.Access.FromEnvironment(), cmp.Or(o.Name, host, "unnamed")
			// The cache deletes what it finds, so it has a folder of its own within the one given.
			o.Threads, o.Memory, o.CacheDir = a.options.Threads, a.options.Memory, filepath.Join(cacheDir, "kiln-assets")
			return cluster.Work(cmd.Context(), o)
		},
	}
	accessFlags(cmd, &o.Access)
	a.machineFlags(cmd)
	a.outputFlags(cmd)
	cmd.Flags().StringVar(&o.Name, "name", "", "the `name` that coordinators show (default the machine's)")
	cmd.Flags().StringVar(&cacheDir, "cache", "", "the `folder` for meshes and textures (default in the user's cache folder)")
	sizeFlag(cmd, &o.CacheSize, "cache-size", "the `size` that the cache is kept within")
	return cmd
}

func (a *app) tellNote(n cluster.Note) {
	if n.Kind == cluster.Warning {
		a.warn(n.Message)
		return
	}
	a.sendOwn(string(n.Kind), n)
	switch now := time.Now().Format(time.TimeOnly); n.Kind {
	case cluster.Connected:
		a.say("%s  taking jobs from %s. Ctrl-C stops.", now, n.Message)
	case cluster.Traced:
		a.say("%s  traced %s in %s", now, n.Chunk, plain.Seconds(n.Seconds))
	case cluster.Withdrawn:
		a.say("%s  %s was withdrawn", now, n.Chunk)
	case cluster.HandedBack:
		a.say("%s  handed back %s", now, n.Chunk)
	case cluster.Refused:
		a.complain("warning: chunk " + n.Chunk + ": " + n.Message)
	}
}
