package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"kiln/internal/project"
	"kiln/internal/report"
)

func (a *app) reportCommand() *cobra.Command {
	var r report.Request
	cmd := &cobra.Command{
		Use:   "report [DIR or FILE]",
		Short: "Write the quality report, as HTML and CSV",
		Long: `Write report.html, one file that needs no network: the verdict, a map, the worst seams, problems and
pages. The same tables go beside it in full, as CSV. The exit status is 0 whatever the verdict.`,
		Args: onePath,
		RunE: func(cmd *cobra.Command, args []string) error {
			o := a.project(args)
			f, err := a.forecast(cmd.Context(), o, false)
			if err != nil {
				return err
			}
			r.Standing = f.Standing
			r.Dir, r.Baked = folders(o)
			path, err := report.Write(cmd.Context(), r)
			if errors.Is(err, report.ErrNoBake) {
				return project.BadInput(err)
			} else if err != nil {
				return err
			}
			a.sendOwn("reported", map[string]string{"file": path})
			a.say("Wrote %s, with CSV files beside it.", path)
			if v := report.Review(f.Standing); !v.Passed() {
				a.say("Failed: %s", v.Summary(len(f.Standing.Chunks)))
			}
			return nil
		},
	}
	a.bakeFlags(cmd)
	cmd.Flags().StringVar(&r.To, "to", "", "the `folder` to write into (default DIR/kiln-report)")
	cmd.Flags().StringVar(&r.Against, "against", "", "an older output `folder`, to show what got better or worse")
	return cmd
}
