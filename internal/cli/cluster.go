package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kiln/internal/base/plain"
	"kiln/internal/cluster"
	"kiln/internal/project"
)

func (a *app) workerCommand() *cobra.Command {
	o := cluster.WorkerOptions{Version: version(), CacheSize: 4 << 30, Tell: a.tellNote}
	cmd := a.command("worker --cluster URL", "Trace jobs for other machines",
		`Trace jobs from a NATS server until stopped, and then hand back those in hand.

A worker needs no copy of any project. A token goes in NATS_TOKEN, or a user and a password in
NATS_USER and NATS_PASSWORD.`,
		func(ctx context.Context) error { return a.work(ctx, o) }, a.accessFlags, a.machineFlags, a.outputFlags)
	flags := cmd.Flags()
	flags.StringVar(&o.Name, "name", "", "the `name` that coordinators show (default the machine's)")
	flags.StringVar(&o.CacheDir, "cache", "", "the `folder` for meshes and textures"+inUserCache)
	sizeFlag(flags, &o.CacheSize, "cache-size", "the `size` that the cache is kept within")
	return cmd
}

func (a *app) work(ctx context.Context, o cluster.WorkerOptions) error {
	if a.access.URL == "" {
		return project.BadInputf("kiln worker needs --cluster URL")
	}
	dir, err := userFolder(o.CacheDir, "--cache", "worker")
	if err != nil {
		return err
	}
	host, _ := os.Hostname()
	o.Name = cmp.Or(o.Name, host, "unnamed")
	o.Access = a.access.FromEnvironment()
	o.Threads, o.Memory = a.options.Threads, a.options.Memory
	o.CacheDir = filepath.Join(dir, "kiln-assets") // a folder of its own, since the cache deletes what it finds
	return cluster.Work(ctx, o)
}

func (a *app) tellNote(n cluster.Note) {
	if n.Kind == cluster.Warning {
		a.warn(n.Message)
		return
	}
	a.send(string(n.Kind), n)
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

func (a *app) serveCommand() *cobra.Command {
	o := cluster.ServerOptions{Limits: cluster.DefaultLimits, Warn: a.warn}
	cmd := a.command("serve", "Run a NATS server for a small team",
		`Run a NATS server with JetStream, for the team's jobs and its cache.

It listens on this machine alone unless it has credentials: a token in NATS_TOKEN, a user and a
password in NATS_USER and NATS_PASSWORD, or an authority for clients' certificates in --tlsca.`,
		func(ctx context.Context) error { return a.serve(ctx, o) }, a.outputFlags)
	flags := cmd.Flags()
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:4222", "the `address` and port to listen on")
	flags.StringVar(&o.Dir, "store", "", "the `folder` for jobs and the cache"+inUserCache)
	flags.StringVar(&o.Access.Cert, "tlscert", "", "a `file` with the server's certificate")
	flags.StringVar(&o.Access.Key, "tlskey", "", "a `file` with that certificate's key")
	flags.StringVar(&o.Access.CA, "tlsca", "",
		"a `file` with the authority that must have signed each client's certificate")
	sizeFlag(flags, &o.Limits.Size, "cache-size", "the `size` that the team's cache is kept within")
	flags.Func("cache-age", "the `time` that the cache keeps a result, or 0 for no limit (default 30d)",
		func(s string) (err error) {
			o.Limits.Age, err = parseAge(s)
			return err
		})
	return cmd
}

func (a *app) serve(ctx context.Context, o cluster.ServerOptions) (err error) {
	if o.Dir, err = userFolder(o.Dir, "--store", "server"); err != nil {
		return err
	}
	// The variables for TLS are a client's, and would mean something else here.
	given := cluster.Access{}.FromEnvironment()
	o.Access.Token, o.Access.User, o.Access.Password = given.Token, given.User, given.Password
	server, err := cluster.Serve(o)
	if err != nil {
		return err
	}
	a.send("serving", fields{"url": server.URL})
	a.say("Serving on %s, with up to %s in %s. Ctrl-C stops.", server.URL, plain.Bytes(o.Limits.Size), o.Dir)
	<-ctx.Done()
	return server.Close()
}

// parseAge reads a duration, which may be in days.
func parseAge(s string) (time.Duration, error) {
	s = strings.ToLower(strings.ReplaceAll(s, " ", ""))
	age, err := time.ParseDuration(s)
	if number, inDays := strings.CutSuffix(s, "d"); inDays {
		var days float64
		days, err = strconv.ParseFloat(number, 64)
		const maxDays = 36500
		age = time.Duration(min(days, maxDays) * float64(24*time.Hour))
	}
	if err != nil || age != 0 && age < time.Second {
		return 0, errors.New("give a time such as 12h or 30d, or 0 for no limit")
	}
	return age, nil
}

const inUserCache = " (default in the user's cache folder)"

// userFolder returns a flag's folder, or else one in the user's cache folder.
func userFolder(given, flag, name string) (string, error) {
	if given != "" {
		return given, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", project.BadInputf("%w: give %s", err, flag)
	}
	return filepath.Join(dir, "kiln", name), nil
}
