// Package tui is the workstation: Kiln's terminal interface, which docs/workstation.md describes.
package tui

import (
	"context"
	"os"

	"kiln/internal/build"
	"kiln/tui/internal/app"
)

// Run watches the workspace and shows it on the terminal, until the user quits or ctx ends. The
// terminal is restored and the watch has stopped when it returns.
func Run(ctx context.Context, w *build.Workspace) error { return app.Run(ctx, w, os.Getenv) }
