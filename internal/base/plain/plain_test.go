package plain

import (
	"testing"
	"unicode"

	"github.com/go-gl/mathgl/mgl64"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Text("Tür_壁 01"), "Tür_壁 01"},
		{Text("a\x1b[2Jb\r\n\u009b\u202e"), `a\x1b[2Jb\r\n\u009b\u202e`},
		{Text("a\x9bb"), "a\ufffdb"},
		{JSON("{\"a\":\"é\u009b\x7f\"}"), `{"a":"é\u009b\u007f"}`},
		{Percent(0), "0%"}, {Percent(0.01234), "1.23%"}, {Percent(0.5), "50.0%"}, {Percent(0.99999), "100%"},
		{Bytes(1023), "1023 B"}, {Bytes(1536 << 10), "1.5 MiB"}, {Bytes(1<<30 - 1), "1.0 GiB"}, {Bytes(-300 << 10), "-300 KiB"},
		{Number(-123), "-123"}, {Number(-1234567), "-1,234,567"},
		{Count(1, "chunk"), "1 chunk"}, {Count(1024, "chunk"), "1,024 chunks"},
		{Seconds(0.42), "0.4 s"}, {Seconds(59.7), "1 min 00 s"}, {Seconds(7800), "2 h 10 min"},
		{Position(mgl64.Vec3{40000.504, -0.001, -3.25}), "(40000.5, 0, -3.25)"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestNoControlCharacterSurvives(t *testing.T) {
	for r := range rune(0x3000) {
		for _, out := range Text(string(r)) {
			if unicode.IsControl(out) {
				t.Fatalf("%U gives %U", r, out)
			}
		}
	}
}

func TestListNamesTheFirstFewAndCountsTheRest(t *testing.T) {
	for limit, want := range map[int]string{1: "a and 2 more", 2: "a, b and 1 more", 3: "a, b, c"} {
		if got := List([]string{"a", "b", "c"}, limit); got != want {
			t.Errorf("List of %d is %q, want %q", limit, got, want)
		}
	}
}
