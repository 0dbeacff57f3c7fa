package project

import (
	"fmt"

	"kiln/internal/base/plain"
	"kiln/scene"
)

func (w *World) warn(format string, args ...any) {
	w.Warnings = append(w.Warnings, scene.Warnf(format, args...))
}

// Summarize returns warnings as messages: a few for each cause, the last of which counts the rest.
func Summarize(warnings []scene.Warning) (messages []string) {
	const maxShown = 5
	var causes []string
	byCause := map[string][]scene.Warning{}
	seen := map[string]bool{}
	for _, w := range warnings {
		if seen[w.Text] {
			continue
		}
		seen[w.Text] = true
		if byCause[w.Cause] == nil {
			causes = append(causes, w.Cause)
		}
		byCause[w.Cause] = append(byCause[w.Cause], w)
	}
	for _, cause := range causes {
		alike := byCause[cause]
		for _, w := range alike[:min(len(alike), maxShown)] {
			messages = append(messages, w.Text)
		}
		if len(alike) > maxShown {
			rest := alike[maxShown:]
			messages[len(messages)-1] += fmt.Sprintf(" (and %s more like it%s)", plain.Number(len(rest)), inFiles(rest))
		}
	}
	return messages
}

// inFiles says where some warnings are, if that is known.
func inFiles(warnings []scene.Warning) string {
	files := map[string]bool{}
	for _, w := range warnings {
		files[w.File] = true
	}
	switch {
	case files[""]:
		return ""
	case len(files) == 1:
		return ", in " + warnings[0].File
	default:
		return ", in " + plain.Count(len(files), "file")
	}
}
