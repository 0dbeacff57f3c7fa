package export

import (
	"context"
	"errors"
	"fmt"

	"kiln/config"
	"kiln/internal/base/ledger"
	"kiln/internal/build"
	"kiln/internal/project"
	"kiln/scene/quality"
)

// Exporter keeps a project's [[export]] profiles current for a build. The zero value is ready to use.
type Exporter struct {
	ledgers map[string]*ledger.Folder // by folder, so that a watch does not read every file in each round
}

func (e *Exporter) request(b build.ExportSource, profile config.Export) Request {
	r := Request{ExportSource: b, Profile: profile}
	if e.ledgers == nil {
		e.ledgers = map[string]*ledger.Folder{}
	}
	r.ledger = e.ledgers[r.Folder()]
	e.ledgers[r.Folder()] = r.open().Folder
	return r
}

// Check implements [build.Exporter].
func (e *Exporter) Check(b build.ExportSource, chunks, changing []string, sources func() []ledger.Source) error {
	for _, profile := range b.Config.Exports {
		r := e.request(b, profile)
		to := r.open()
		err := to.check(&r, chunks, sources)
		if err == nil {
			err = to.checkWritable(changing)
		}
		if err != nil && !errors.Is(err, errPartial) {
			return fmt.Errorf("export %s: %w", profile.Name, err)
		}
	}
	return nil
}

// Review implements [build.Exporter].
func (e *Exporter) Review(b build.ExportSource) (failures []quality.Failure) {
	for _, profile := range b.Config.Exports {
		failures = append(failures, review(e.request(b, profile))...)
	}
	return failures
}

// Update implements [build.Exporter]. A profile that cannot be written does not hold up the others.
func (e *Exporter) Update(
	ctx context.Context, b build.ExportSource, emit func(build.Event),
) (failures []quality.Failure, failed error) {
	for _, profile := range b.Config.Exports {
		request := e.request(b, profile)
		report, err := Run(ctx, request)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, errPartial):
			emit(build.Warning{Message: fmt.Sprintf("the export %s is left as it is, since %v", profile.Name, err)})
			failures = append(failures, review(request)...)
		case err == nil:
			if report.Kept != "" {
				emit(build.Warning{Message: report.Kept})
			}
			emit(report.Summary())
			failures = append(failures, report.Failures...)
		case failed == nil:
			failed = fmt.Errorf("the bake is current, but not its export %s: %w", profile.Name, err)
			if errors.As(err, new(*project.InputError)) {
				failed = project.BadInput(failed)
			}
		}
	}
	return failures, failed
}
