package report

import (
	"slices"

	"kiln/internal/build"
	"kiln/scene/quality"
)

// inScenario returns the chunks with the figures of one scenario.
func inScenario(chunks []build.ChunkPlan, name string) []build.ChunkPlan {
	chunks = slices.Clone(chunks)
	for i := range chunks {
		chunks[i] = chunks[i].In(name)
	}
	return chunks
}

// inEveryScenario lists each chunk once for each scenario that it has figures of.
func inEveryScenario(chunks []build.ChunkPlan) (all []build.ChunkPlan) {
	for _, chunk := range chunks {
		all = append(all, chunk)
		for _, other := range chunk.Scenarios {
			all = append(all, chunk.In(other.Name))
		}
	}
	return all
}

// Shown names the scenario that the page's figures and pictures are of, if there are several.
func (a *page) Shown() string { return a.now.scenario }

// Scenarios has the worst chunk's figures in each scenario, for the gates that light has a say in.
func (a *page) Scenarios() table {
	shown := []*Measure{BorderSeam, JointSeam, Noise, WrongLight}
	heads, names := []string{"Scenario", "Verdict"}, a.config.ScenarioNames()
	for _, x := range shown {
		heads = append(heads, x.Title)
	}
	return tabulate(names, len(names), "", heads, func(name string) []cell {
		cells := []cell{{Text: name, Class: "name"}, badge(Pass)}
		fails := func(f quality.Failure) bool { return f.Scenario == name || f.Scenario == "" }
		if slices.ContainsFunc(a.Verdict.Failures, fails) {
			cells[1] = badge(Fail)
		}
		for _, x := range shown {
			figure := blank
			if _, worst := x.extremes(inScenario(a.now.all, name)); worst != nil {
				figure = a.judged(x, worst.Measures)
			}
			cells = append(cells, figure)
		}
		return cells
	})
}
