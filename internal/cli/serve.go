package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"kiln/internal/base/plain"
	"kiln/internal/cluster"
)

func (a *app) serveCommand() *cobra.Command {
	var printing sync.Mutex
	o := cluster.ServerOptions{Limits: cluster.UsualLimits, Warn: func(message string) {
		printing.Lock()
		defer printing.Unlock()
		a.warn(message)
	}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a NATS server for a small team",
		Long: `Run a NATS server with JetStream, for the team's jobs and its cache.

It listens on this machine alone unless it has credentials: a token in NATS_TOKEN, a user and a
password in NATS_USER and NATS_PASSWORD, or an authority for clients' certificates in --tlsca.`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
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
			printing.Lock()
			a.sendOwn("serving", map[string]string{"url": server.URL})
			a.say("Serving on %s, with up to %s in %s. Ctrl-C stops.", server.URL, plain.Bytes(o.Limits.Size), o.Dir)
			printing.Unlock()
			<-cmd.Context().Done()
			return server.Close()
		},
	}
	a.outputFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:4222", "the `address` and port to listen on")
	flags.StringVar(&o.Dir, "store", "", "the `folder` for jobs and the cache (default in the user's cache folder)")
	flags.StringVar(&o.Access.Cert, "tlscert", "", "a `file` with the server's certificate")
	flags.StringVar(&o.Access.Key, "tlskey", "", "a `file` with that certificate's key")
	flags.StringVar(&o.Access.CA, "tlsca", "", "a `file` with the authority that must have signed each client's certificate")
	sizeFlag(cmd, &o.Limits.Size, "cache-size", "the `size` that the team's cache is kept within")
	flags.Func("cache-age", "the `time` that the cache keeps a result, or 0 for no limit (default 30d)", func(s string) (err error) {
		o.Limits.Age, err = parseAge(s)
		return err
	})
	return cmd
}

// parseAge reads a duration, which may be in days.
func parseAge(s string) (time.Duration, error) {
	s = strings.ToLower(strings.ReplaceAll(s, " ", ""))
	age, err := time.ParseDuration(s)
	if number, inDays := strings.CutSuffix(s, "d"); inDays {
		var days float64
		days, err = strconv.ParseFloat(number, 64)
		const mostDays = 36500
		age = time.Duration(math.Min(days, mostDays) * float64(24*time.Hour))
	}
	if err != nil || age != 0 && age < time.Second {
		return 0, errors.New("give a time such as 12h or 30d, or 0 for no limit")
	}
	return age, nil
}
