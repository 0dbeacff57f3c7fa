package build

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

func (events eventLog) warnings() (messages []string) {
	for _, w := range eventsOf[Warning](events) {
		messages = append(messages, w.Message)
	}
	return messages
}

func pebbles(name string, count int) (objects []scene.Object) {
	o := crate("", 0, 0, 1, 1)
	o.Transform = mgl64.Scale3D(0, 0, 0)
	for i := range count {
		o.Name = fmt.Sprint(name, i)
		objects = append(objects, o)
	}
	return objects
}

func TestWarningsAreSummedUpByCause(t *testing.T) {
	s, _ := newStreet(t, 1)
	for i := range 30 {
		s.save(fmt.Sprintf("beach%02d.glb", i), pebbles("Pebble_", 10)...)
		s.write(fmt.Sprintf("model%02d.max", i), nil)
	}
	text := "v 0 1 0\nv 0 1 1\nv 1 1 0\n"
	for i := range 200 {
		text += fmt.Sprintf("usemtl paint%d\nf 1 2 3\n", i)
	}
	s.write("sign.obj", []byte(text+"mtllib late.mtl\nl 1 2\n"))
	s.write("late.mtl", []byte("newmtl paint199\nd 0\n"))

	got := s.bake().warnings()
	s.wantText(strings.Join(got, "\n"), `beach00.glb: "Pebble_0" has no area`, "(and 295 more like it, in 30 files)",
		"model04.max is not baked", "(and 25 more like it)", "(and 194 more like it, in sign.obj)",
		"points and lines", "wholly transparent")
	if len(got) != 3*5+2 {
		t.Errorf("there are %d warnings: %q", len(got), got)
	}
	forecast, err := Plan(t.Context(), s.options, false)
	s.must(err)
	if !slices.Equal(forecast.Warnings, got) {
		t.Errorf("a plan warns %q", forecast.Warnings)
	}
}

func TestWatchNamesANewCaseOfAnOldCause(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.save("beach.glb", pebbles("Pebble_", 50)...)
	v := s.watch()
	v.idle()
	s.save("beach.glb", append(pebbles("Pebble_", 50), pebbles("Shell_", 1)...)...)
	if got := v.idle().warnings(); len(got) != 1 || !strings.Contains(got[0], "Shell_0") {
		t.Errorf("the warnings are %q", got)
	}
}
