package build

import (
	"fmt"

	"kiln/internal/base/plain"
	"kiln/scene"
)

func (world *world) warn(format string, args ...any) {
	world.warnings = append(world.warnings, scene.Warnf(format, args...))
}

// summarize returns warnings as messages: a few for each cause, the last of which counts the rest.
func summarize(warnings []scene.Warning) (messages []string) {
	const mostShown = 5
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
		for _, w := range alike[:min(len(alike), mostShown)] {
			messages = append(messages, w.Text)
		}
		if len(alike) > mostShown {
			rest := alike[mostShown:]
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
