package ies

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"kiln/scene"
)

const clean = `IESNA:LM-63-2002
[MANUFAC] Maker
TILT=NONE
1 1000 2 3 3 1 2 0.1 0.1 0
1 1 20
0 45 90
0 45 90
100 60 0
100 40 0
100 20 0
`

func decode(t *testing.T, text string) *scene.Profile {
	t.Helper()
	p, err := Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFilesAsMakersPublishThem(t *testing.T) {
	head, numbers, _ := strings.Cut(clean, "NONE\n")
	for name, text := range map[string]string{
		"commas":          head + "NONE\n" + strings.ReplaceAll(numbers, " ", ", "),
		"one line":        head + "NONE " + strings.ReplaceAll(numbers, "\n", "\t"),
		"a number a line": head + "NONE\n" + strings.ReplaceAll(numbers, " ", "\n\n"),
		"DOS":             strings.ReplaceAll(clean, "\n", " \r\n") + "END\r\n\x1a",
		"old Mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"1986, Latin-1":   "Leuchte f\xfcr B\xfcros, 30\xb0 TILT=5\n Tilt = none\n" + numbers,
		"no header":       "\uFEFFTILT=NONE\n" + numbers,
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"tilt included":   head + "INCLUDE\n1\n2\n0 90\n1 .9\n" + numbers,
		"tilt in a file":  head + "lamp 2.tlt\n" + numbers,
		"exponents":       strings.ReplaceAll(clean, "\n100 ", "\n+1.0E+02 "),
		"ballast":         strings.NewReplacer("1000 2", "-1 8", "1 1 20", "0.5 0.5 20").Replace(clean),
		"no ballast":      strings.Replace(clean, "1 1 20", "1 0 20", 1),
		"2019":            strings.NewReplacer("IESNA:LM-63-2002", "IES:LM-63-2019", "1 1 20", "1 1.11 20").Replace(clean),
	} {
		if got, err := Decode([]byte(text)); !reflect.DeepEqual(got, decode(t, clean)) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestSymmetries(t *testing.T) {
	for _, c := range []struct {
		kind                         int
		vertical, horizontal, values string
		want                         map[[2]float32]float32 // candela by polar angle and azimuth
	}{
		{1, "0 90", "0", "8 4", map[[2]float32]float32{{45, 0}: 6, {45, 200}: 6, {100, 0}: 0}},
		{1, "90 180", "0 90", "2 2 8 8", map[[2]float32]float32{{100, 30}: 4, {100, 150}: 4, {100, 270}: 8, {100, 330}: 4, {80, 0}: 0}},
		{1, "0 90", "0 180", "2 2 8 8", map[[2]float32]float32{{9, 60}: 4, {9, 300}: 4, {9, 180}: 8}},
		{1, "0 90", "90 270", "2 2 8 8", map[[2]float32]float32{{9, 150}: 4, {9, 30}: 4, {9, 330}: 6}},
		{1, "0 90", "0 120 240", "2 2 8 8 4 4", map[[2]float32]float32{{9, 60}: 5, {9, 300}: 3}},
		{1, "0 90", "0 120 360", "2 2 8 8 2 2", map[[2]float32]float32{{9, 240}: 5, {9, 360}: 2}},
		// At 60° and 45° the direction is (0.612, 0.612, 0.5): its angles are 37.76° from a plane and 50.77° about an axis.
		{2, "-90 90", "0 90", "0 180 0 180", map[[2]float32]float32{{30, 0}: 120, {30, 180}: 60, {30, 270}: 90, {60, 45}: 140.77, {120, 0}: 0}},
		{3, "-90 90", "-90 90", "0 180 0 180", map[[2]float32]float32{{60, 45}: 127.76}},
		{2, "-90 90", "-90 90", "0 0 180 180", map[[2]float32]float32{{30, 90}: 120, {60, 45}: 127.76}},
	} {
		p := decode(t, fmt.Sprintf("TILT=NONE\n1 -1 1 2 %d %d 2 0 0 0 1 1 0\n%s\n%s\n%s",
			len(strings.Fields(c.horizontal)), c.kind, c.vertical, c.horizontal, c.values))
		for at, want := range c.want {
			if got := p.Peak * p.At(at[0]*degree, at[1]*degree); math.Abs(float64(got-want)) > 0.001*float64(want) {
				t.Errorf("type %d with %s has %v candela at %v, want %v", c.kind, c.horizontal, got, at, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for words, text := range map[string]string{
		"not an IES file": "<html>",
		"git lfs pull":    "version https://git-lfs.github.com/spec/v1",
		"truncated":       clean[:len(clean)-4],
		`"NaN"`:           strings.Replace(clean, "60", "NaN", 1),
		"ascend":          strings.Replace(clean, "0 45 90", "0 95 90", 1),
		"type 7":          strings.Replace(clean, "3 3 1", "3 3 7", 1),
		"over the limit":  strings.Replace(clean, "3 3 1", "90000 90000 1", 1),
		"a count":         strings.Replace(clean, "3 3 1", "-3 3 1", 1),
		"0 candela":       strings.Replace(clean, "1000 2", "1000 0", 1),
		"8 MiB":           clean + strings.Repeat(" ", MaxBytes),
	} {
		if _, err := Decode([]byte(text)); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(clean)
	f.Add("TILT=INCLUDE 1 1 0 1 1 1 1 2 2 2 1 0 0 0 1 1 0 -90 90 0 90 1 2 3 4")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Decode([]byte(text))
		if err != nil {
			return
		}
		for i := range 64 {
			if v := p.At(float32(i%8)*math.Pi/7, float32(i/8)*2*math.Pi/7); !(v >= 0 && v <= 1.0001) {
				t.Fatalf("it has a share of %v", v)
			}
		}
		if !p.Whole() {
			t.Error("a worker would refuse it")
		}
	})
}
