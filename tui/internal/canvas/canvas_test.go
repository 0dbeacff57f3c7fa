package canvas

import (
	"math/rand/v2"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

func TestEveryLineIsExactlyAsWideAsTheScreen(t *testing.T) {
	pieces := []string{"a", "東京", "é", "e\u0301", "\u0301", "👩‍👩‍👧", "🇯🇵", "❤️", "\x1b[2J", "\a", "\n", "\t", "\u009b", "\u202e", "\xff", " "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		c := New(12, 3)
		for range 6 {
			var text string
			for range random.IntN(6) {
				text += pieces[random.IntN(len(pieces))]
			}
			c.Sub(random.IntN(8), 0, random.IntN(12), 3).Text(random.IntN(8)-2, random.IntN(3), text, Style{})
		}
		for line := range strings.SplitSeq(string(c.Append(nil)), "\n") {
			if ansi.StringWidth(line) != 12 || ansi.StringWidthWc(line) != 12 || strings.ContainsAny(line, "\x1b\a\t\u009b\u202e") {
				t.Fatalf("line %q is %d or %d cells wide, or holds a control character", line, ansi.StringWidth(line), ansi.StringWidthWc(line))
			}
		}
	}
}

func TestTextThatIsCutEndsInAnEllipsis(t *testing.T) {
	for text, want := range map[string]string{"abcde": "abcde", "abcdef": "abcd…", "東京都": "東京…", "a東京都": "a東 …"} {
		c := New(5, 1)
		c.Text(0, 0, text, Style{})
		if got := string(c.Append(nil)); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestWrappingKeepsASignWithItsNumber(t *testing.T) {
	if got := strings.Join(Wrap("at (1, -4.5) in -1_-1", 8), "|"); got != "at (1,|-4.5) in|-1_-1" {
		t.Errorf("wrapped as %q", got)
	}
}

func TestAnEmulatorReadsThePensBack(t *testing.T) {
	colours := []Color{0, Indexed(1), Indexed(12), Indexed(200), RGB(0, 0, 0), RGB(10, 200, 30)}
	random := rand.New(rand.NewPCG(3, 4))
	c := New(200, 1)
	for x := range c.W {
		c.Set(x, 0, "x", Style{colours[random.IntN(6)], colours[random.IntN(6)], random.IntN(4) == 0, random.IntN(4) == 0})
	}
	terminal := vt.NewEmulator(c.W, 2)
	if _, err := terminal.Write(c.Append(nil)); err != nil {
		t.Fatal(err)
	}
	for x := range c.W {
		style := terminal.CellAt(x, 0).Style
		got := Style{ColorOf(style.Fg), ColorOf(style.Bg), style.Attrs&uv.AttrBold != 0, style.Attrs&uv.AttrReverse != 0}
		if want := c.At(x, 0).Style; got != want {
			t.Fatalf("cell %d has style %+v, want %+v", x, got, want)
		}
	}
}
