package picture

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"kiln/internal/render"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/charmbracelet/x/ansi/sixel"
)

func terminal(t testing.TB, env map[string]string, answers ...tea.Msg) Terminal {
	t.Helper()
	terminal, err := NewTerminal(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	for _, answer := range answers {
		terminal.Update(answer)
	}
	return terminal
}

func forced(t testing.TB, p Protocol) Terminal {
	return terminal(t, map[string]string{"KILN_PICTURES": string(p)})
}

// sunset is smooth, with a little noise, as baked light is.
func sunset(width, height int) *image.RGBA {
	img, random := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 1))
	for y := range height {
		for x := range width {
			img.SetRGBA(x, y, color.RGBA{uint8(250 * x / width), uint8(250*y/height + random.IntN(4)), 90, 255})
		}
	}
	return img
}

func distance(a, b color.Color) (most int) {
	p, q := color.RGBAModel.Convert(a).(color.RGBA), color.RGBAModel.Convert(b).(color.RGBA)
	for _, d := range []int{int(p.R) - int(q.R), int(p.G) - int(q.G), int(p.B) - int(q.B)} {
		most = max(most, d, -d)
	}
	return most
}

func TestTheProtocolFollowsTheTerminalsAnswers(t *testing.T) {
	hasSixel, cell := uv.PrimaryDeviceAttributesEvent{62, 4, 22}, uv.CellSizeEvent{Width: 9, Height: 18}
	hasKitty := uv.KittyGraphicsEvent{Options: kitty.Options{ID: 31}, Payload: []byte("OK")}
	tmux := map[string]string{"TMUX": "yes"}
	for name, each := range map[string]struct {
		terminal Terminal
		want     Protocol
	}{
		"silent":             {terminal(t, nil), Blocks},
		"sixel":              {terminal(t, nil, hasSixel, cell), Sixel},
		"sixel, size untold": {terminal(t, nil, hasSixel), Blocks},
		"sixel under tmux":   {terminal(t, tmux, hasSixel, cell), Blocks},
		"kitty under tmux":   {terminal(t, tmux, hasKitty), Kitty},
		"kitty, no colour":   {terminal(t, nil, hasKitty, tea.ColorProfileMsg{Profile: colorprofile.ASCII}), Blocks},
		"overridden":         {terminal(t, map[string]string{"KILN_PICTURES": "Blocks"}, hasKitty), Blocks},
	} {
		if got := each.terminal.Protocol(); got != each.want {
			t.Errorf("%s: got %s, want %s", name, got, each.want)
		}
	}
	if _, err := NewTerminal(func(string) string { return "jpeg" }); err == nil {
		t.Error("an unknown protocol was accepted")
	}
}

func TestOnlyTerminalsWithPlaceholdersAreAskedForKitty(t *testing.T) {
	for name, want := range map[string]bool{"kitty(0.28.1)": true, "kitty(0.26.5)": false, "Ghostty 1.1.3": true, "WezTerm 20240203": false} {
		silent := terminal(t, nil)
		if raw, _ := run(silent.Update(tea.TerminalVersionMsg{Name: name})); strings.Contains(raw, "a=q") != want {
			t.Errorf("%s was sent %q", name, raw)
		}
	}
}

func TestTmuxGetsFullColour(t *testing.T) {
	tmux := terminal(t, map[string]string{"TMUX": "yes"})
	tmux.Update(tmux.Update(tea.ColorProfileMsg{Profile: colorprofile.ANSI256})())
	if tmux.Profile != colorprofile.TrueColor {
		t.Errorf("the profile is %v", tmux.Profile)
	}
}

func TestSixelDecodesToThePicture(t *testing.T) {
	img := sunset(80, 48)
	sequence := forced(t, Sixel).sixelOf(img, image.Pt(20, 6)) // twice the size
	_, payload, _ := strings.Cut(strings.TrimSuffix(sequence, "\x1b\\"), "q")
	// This decoder drops the characters that follow a repeat, so repeats are spelled out for it.
	payload = regexp.MustCompile(`!\d+.`).ReplaceAllStringFunc(payload, func(repeat string) string {
		r, _ := sixel.DecodeRepeat([]byte(repeat))
		return strings.Repeat(string(r.Char), r.Count)
	})
	decoded, err := new(sixel.Decoder).Decode(strings.NewReader(payload))
	if err != nil || decoded.Bounds() != image.Rect(0, 0, 160, 96) {
		t.Fatal(decoded.Bounds(), err)
	}
	for y := range 96 {
		for x := range 160 {
			if d := distance(decoded.At(x, y), img.At(x/2, y/2)); d > 16 {
				t.Fatalf("pixel %d, %d is off by %d", x, y, d)
			}
		}
	}
}

func TestKittyCarriesThePictureThroughTmux(t *testing.T) {
	img := sunset(200, 120)
	e := terminal(t, map[string]string{"KILN_PICTURES": "kitty", "TMUX": "yes"}).encode(img, image.Pt(20, 6), 42)
	chunk := regexp.MustCompile(`\x1bPtmux;\x1b\x1b_G([^;]*);([^\x1b]*)\x1b\x1b\\\x1b\\`)
	chunks := chunk.FindAllStringSubmatch(e.escape, -1)
	if rest := chunk.ReplaceAllString(e.escape, ""); len(chunks) < 2 || rest != "" {
		t.Fatalf("%d chunks, and %q beside them", len(chunks), rest)
	}
	for _, option := range []string{"a=T", "U=1", "i=42", "c=20", "r=6", "q=2", "f=100", "m=1"} {
		if !strings.Contains(","+chunks[0][1]+",", ","+option+",") {
			t.Errorf("%s lacks %s", chunks[0][1], option)
		}
	}
	var payload bytes.Buffer
	for _, each := range chunks {
		payload.WriteString(each[2])
	}
	decoded, err := png.Decode(base64.NewDecoder(base64.StdEncoding, &payload))
	if err != nil || !bytes.Equal(decoded.(*image.RGBA).Pix, img.Pix) {
		t.Fatal("the picture came out changed", err)
	}
	if got, want := string(e.cells.Sub(2, 1, 1, 1).Append(nil)), "\x1b[38;5;42m\U0010EEEE\u030d\u030e\x1b[39m"; got != want {
		t.Errorf("row 1, column 2 is %q, want %q", got, want)
	}
}

func TestNearest256IsCloseToTheBestOfThePalette(t *testing.T) {
	squared := func(a color.RGBA, index int) (sum int) {
		b := color.RGBAModel.Convert(ansi.IndexedColor(index)).(color.RGBA)
		for _, d := range []int{int(a.R) - int(b.R), int(a.G) - int(b.G), int(a.B) - int(b.B)} {
			sum += d * d
		}
		return sum
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		c := color.RGBA{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), 255}
		got := squared(c, int(nearest256(c)))
		for index := 16; index < 256; index++ {
			if squared(c, index) < got {
				t.Fatalf("%v became colour %d, and %d is nearer", c, nearest256(c), index)
			}
		}
	}
}

func TestWithoutColourBrightnessIsInk(t *testing.T) {
	for dark, want := range map[bool]string{true: "·░▒▓█", false: "█▓▒░·"} {
		var got string
		for _, v := range []uint8{0, 70, 128, 190, 255} {
			c := color.RGBA{v, v, v, 255}
			got += Terminal{Profile: colorprofile.ASCII, Dark: dark}.Cell(c, c).Text
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	for _, protocol := range []Protocol{Blocks, Kitty, Sixel} {
		b.Run(string(protocol), func(b *testing.B) {
			t, size := forced(b, protocol), image.Pt(198, 54)
			grid := t.sizeFilm(render.Film{}, size, false)
			img := sunset(grid.Width, grid.Height)
			for b.Loop() {
				t.encode(img, size, 42)
			}
		})
	}
}

// xterm calls itself a terminal of 16 colours, may refuse to tell a cell's size, and as a VT340 has 16 registers.
func TestXtermAsAVT340GetsSixelAndOthersAreToldWhyNot(t *testing.T) {
	xterm := terminal(t, nil, tea.ColorProfileMsg{Profile: colorprofile.ANSI}, tea.WindowSizeMsg{Width: 80, Height: 24})
	if why := strings.Join(xterm.Why(), " "); !strings.Contains(why, "Not sixel: the terminal does not offer it") {
		t.Errorf("the reasons are %q", why)
	}
	if asked, _ := run(xterm.Update(uv.PrimaryDeviceAttributesEvent{63, 1, 2, 4})); asked != askOfSixel {
		t.Errorf("it was asked %q", asked)
	}
	xterm.Update(uv.UnknownCsiEvent("\x1b[?1;0;16S"))
	xterm.Update(uv.UnknownCsiEvent("\x1b[?2;0;480;312S"))
	sixel := xterm.sixelOf(sunset(60, 52), image.Pt(10, 4))
	if xterm.Protocol() != Sixel || xterm.cell != image.Pt(6, 13) || !strings.Contains(sixel, "#15;2") || strings.Contains(sixel, "#16;2") {
		t.Errorf("it gets %s, with cells of %v", xterm.Protocol(), xterm.cell)
	}
}
