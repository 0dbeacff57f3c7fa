package pane

import (
	"regexp"
	"testing"
	"time"

	"kiln/internal/build"
)

func TestMachinesSayWhatEachDoesOrWhyThereAreNone(t *testing.T) {
	d := shared(t, 1)
	p := newMachines(d)
	shows := func(e build.Machines, patterns ...string) {
		t.Helper()
		d.World.Apply(e, time.Time{})
		for _, pattern := range patterns {
			if got := text(drawn(p, 120, 8)); !regexp.MustCompile(pattern).MatchString(got) {
				t.Errorf("no %s in\n%s", pattern, got)
			}
		}
	}
	shows(build.Machines{}, "--cluster URL")
	shows(build.Machines{Server: "nats://farm", Problem: "there is no worker"}, `There is no worker\.`)
	shows(build.Machines{Server: "nats://farm", Workers: []build.Machine{
		{
			ID: "1", Name: "attic", Threads: 8, RaysPerSecond: 25e6, Traced: 5, Failures: 2, Received: 3 << 20, Sent: 7 << 20,
			Jobs: []build.MachineJob{{Chunk: "1_2", Stage: "trace", Done: 0.8}, {Chunk: "3_4"}},
		},
		{ID: "2", Name: "cellar", Version: "v0.1", Problem: "another version"},
		{ID: "3", Name: "\x1b[2Jdesk"},
	}}, `attic +1_2 trace 80%, 3_4 +25(\.0)? M +8 +5 +3\.0 MiB +7\.0 MiB +2`, "cellar +other version: v0.1", `\[2Jdesk +idle`)
}
