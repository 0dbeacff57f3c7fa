package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/cluster"
)

// clusterFlags let a command that bakes share the work. It joins the cluster for as long as it runs.
func (a *app) clusterFlags(cmd *cobra.Command) {
	var access cluster.Access
	accessFlags(cmd, &access)
	cmd.Flags().BoolVar(&a.options.RemoteOnly, "remote-only", false, "leave all tracing but drafts to the cluster")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if access == (cluster.Access{}) {
			return run(cmd, args)
		} else if access.URL == "" {
			return badInput("credentials and certificates need --cluster URL")
		}
		coordinator, err := cluster.Join(access.FromEnvironment())
		if err != nil {
			return err
		}
		defer coordinator.Close()
		a.options.Cluster = coordinator
		return run(cmd, args)
	}
}

// accessFlags say where the server is and how to be let in. No secret is a flag's own value, since
// other users of a machine can read its command lines.
func accessFlags(cmd *cobra.Command, access *cluster.Access) {
	flags := cmd.Flags()
	flags.StringVar(&access.URL, "cluster", "", "the `URL` of the NATS server that the team's machines share")
	flags.StringVar(&access.Creds, "creds", "", "a NATS credentials `file` (default $NATS_CREDS)")
	flags.StringVar(&access.NKey, "nkey", "", "a `file` with an NKey seed (default $NATS_NKEY)")
	flags.StringVar(&access.CA, "tlsca", "", "a `file` with the authority of the server's certificate (default $NATS_CA)")
	flags.StringVar(&access.Cert, "tlscert", "", "a `file` with this machine's certificate (default $NATS_CERT)")
	flags.StringVar(&access.Key, "tlskey", "", "a `file` with that certificate's key (default $NATS_KEY)")
}

func sizeFlag(cmd *cobra.Command, size *int64, name, usage string) {
	cmd.Flags().Func(name, usage+" (default "+strings.ReplaceAll(plain.Bytes(*size), ".0 ", "")+")", func(s string) (err error) {
		*size, err = config.ParseSize(s)
		return err
	})
}

// userFolder returns a flag's folder, or else one in the user's cache folder.
func userFolder(given, flag, name string) (string, error) {
	if given != "" {
		return given, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", badInput("%w: give %s", err, flag)
	}
	return filepath.Join(dir, "kiln", name), nil
}
