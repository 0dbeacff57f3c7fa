// Package picture puts images on a terminal: with Kitty graphics or Sixel where the terminal has
// them, and with half blocks elsewhere. Its Renderer draws them away from the update loop.
package picture

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"kiln/internal/render"
)

// Protocol is a way of showing a picture. Its value is its name in KILN_PICTURES.
type Protocol string

// The protocols.
const (
	Blocks Protocol = "blocks"
	Kitty  Protocol = "kitty"
	Sixel  Protocol = "sixel"
)

// Terminal is what is known of the terminal so far.
type Terminal struct {
	Profile    colorprofile.Profile
	Dark       bool
	Background color.RGBA

	forced       Protocol
	tmux         bool
	kitty, sixel bool
	cell         image.Point // in pixels; zero until the terminal tells
	cells        image.Point
	registers    int // Sixel's colours; 0 until the terminal tells
}

// NewTerminal returns a terminal that has not answered any question yet.
func NewTerminal(getenv func(string) string) (Terminal, error) {
	t := Terminal{
		Profile: colorprofile.TrueColor, Dark: true, Background: color.RGBA{A: 255},
		forced: Protocol(strings.ToLower(getenv("KILN_PICTURES"))), tmux: getenv("TMUX") != "",
	}
	if !slices.Contains([]Protocol{"", Blocks, Kitty, Sixel}, t.forced) {
		return t, fmt.Errorf("KILN_PICTURES is %q: set it to kitty, sixel or blocks, or leave it empty", t.forced)
	}
	return t, nil
}

// Protocol returns the best way that the terminal has.
func (t Terminal) Protocol() Protocol {
	switch {
	case t.forced != "" && t.lacks(t.forced, true) == "":
		return t.forced
	case t.forced == "" && t.lacks(Kitty, false) == "":
		return Kitty
	case t.forced == "" && t.lacks(Sixel, false) == "":
		return Sixel
	}
	return Blocks
}

// lacks says why a protocol cannot be used, if it cannot. One that is forced needs only colours.
func (t Terminal) lacks(p Protocol, forced bool) string {
	switch {
	case p == Blocks:
	case t.Profile < colorprofile.ANSI:
		return "colour is off"
	case p == Kitty && t.Profile < colorprofile.ANSI256: // a placeholder names its image by a colour
		return "it needs 256 colours, and TERM gives 16"
	case forced:
	case p == Kitty && !t.kitty:
		return "the terminal is not kitty 0.28 or later, or Ghostty"
	case p == Kitty:
	case t.tmux:
		return "tmux claims it whatever it runs in"
	case !t.sixel:
		return "the terminal does not offer it; xterm does with -ti vt340"
	case t.cell.X == 0:
		return "the terminal does not tell its size in pixels"
	}
	return ""
}

// Why says why the protocols that are better than the chosen one are not used.
func (t Terminal) Why() (reasons []string) {
	for _, p := range []Protocol{Kitty, Sixel} {
		if p == t.Protocol() {
			break
		}
		why := t.lacks(p, p == t.forced)
		reasons = append(reasons, fmt.Sprintf("Not %s: %s.", p, cmp.Or(why, "KILN_PICTURES says otherwise")))
	}
	return reasons
}

// outer addresses a sequence to the terminal that tmux runs in, if there is one.
func (t Terminal) outer(sequence string) string {
	if t.tmux {
		return ansi.TmuxPassthrough(sequence)
	}
	return sequence
}

var askCellSize = ansi.WindowOp(16)

// XTSMGRAPHICS asks for 256 colour registers, and then how many there are and how large an image can be. The last is
// the window's size, which xterm tells even where window reports are turned off.
const askOfSixel = "\x1b[?1;3;256S\x1b[?1;1;0S\x1b[?2;1;0S"

// Init sends the questions whose answers Update takes in. Nothing waits for them.
func (t Terminal) Init() tea.Cmd {
	return tea.Batch(tea.RequestBackgroundColor,
		tea.Raw(t.outer(ansi.RequestNameVersion)+askCellSize+ansi.RequestPrimaryDeviceAttributes))
}

// Update takes in a message that tells of the terminal, and may ask a further question.
func (t *Terminal) Update(msg tea.Msg) tea.Cmd {
	const sixelAttribute = 4
	switch msg := msg.(type) {
	case tea.ColorProfileMsg:
		// tmux takes 24-bit colour, and itself reduces it for a terminal that cannot.
		t.Profile = msg.Profile
		if t.tmux && t.Profile == colorprofile.ANSI256 {
			return func() tea.Msg { return tea.ColorProfileMsg{Profile: colorprofile.TrueColor} }
		}
	case tea.BackgroundColorMsg:
		if msg.Color != nil {
			t.Dark, t.Background = msg.IsDark(), color.RGBAModel.Convert(msg.Color).(color.RGBA)
		}
	case uv.UnknownCsiEvent:
		var first, second int
		if _, err := fmt.Sscanf(string(msg), "\x1b[?1;0;%dS", &first); err == nil && first > 1 {
			t.registers = min(first, 256)
		}
		_, err := fmt.Sscanf(string(msg), "\x1b[?2;0;%d;%dS", &first, &second)
		// A window that is larger than the largest image is cut to a square.
		if err == nil && t.cell.X == 0 && t.cells.X*t.cells.Y > 0 && first%t.cells.X == 0 && second%t.cells.Y == 0 {
			return t.Update(uv.CellSizeEvent{Width: first / t.cells.X, Height: second / t.cells.Y})
		}
	case tea.WindowSizeMsg:
		t.cells = image.Pt(msg.Width, msg.Height)
		if t.Protocol() != Blocks { // the font may have changed
			return tea.Raw(askCellSize)
		}
	case uv.CellSizeEvent:
		if msg.Width > 0 && msg.Height > 0 && msg.Width < 200 && msg.Height < 200 {
			t.cell = image.Pt(msg.Width, msg.Height)
		}
	case uv.PrimaryDeviceAttributesEvent:
		t.sixel = len(msg) > 0 && slices.Contains(msg[1:], sixelAttribute)
		if t.sixel && !t.tmux {
			return tea.Raw(askOfSixel)
		}
	case tea.TerminalVersionMsg:
		return t.followUp(strings.ToLower(msg.Name))
	case uv.KittyGraphicsEvent:
		t.kitty = t.kitty || msg.Options.ID == probeID && string(msg.Payload) == "OK"
	}
	return nil
}

const probeID = 31

// followUp puts the questions that an old terminal would print, to one that has told its name.
func (t Terminal) followUp(name string) tea.Cmd {
	var questions []tea.Cmd
	if t.Profile == colorprofile.ANSI256 { // SSH drops the variable that tells of 24-bit colour
		questions = append(questions, tea.RequestCapability("RGB"), tea.RequestCapability("Tc"))
	}
	if hasPlaceholders(name) {
		probe := ansi.KittyGraphics([]byte("AAAA"), fmt.Sprint("i=", probeID), "a=q", "s=1", "v=1", "f=24")
		questions = append(questions, tea.Raw(t.outer(probe+askCellSize)))
	}
	return tea.Batch(questions...)
}

// hasPlaceholders goes by a terminal's name, as no query tells. Others, and kitty before 0.28, answer
// the graphics query but would show the placeholders as text.
func hasPlaceholders(name string) bool {
	var major, minor int
	_, err := fmt.Sscanf(name, "kitty(%d.%d", &major, &minor)
	return err == nil && (major > 0 || minor >= 28) || strings.HasPrefix(name, "ghostty")
}

// cellSize returns the pixels of one cell.
func (t Terminal) cellSize() image.Point {
	if t.cell.X == 0 {
		return image.Pt(8, 16)
	}
	return t.cell
}

// CellAspect returns a cell's width over its height.
func (t Terminal) CellAspect() float64 { return float64(t.cellSize().X) / float64(t.cellSize().Y) }

// sizeFilm sizes a picture of some cells: a quick one to show at once, or a fine one to follow it.
func (t Terminal) sizeFilm(film render.Film, cells image.Point, fine bool) render.Film {
	const maxPixels = 700_000
	across, down, supersample := 1, 2, 2
	switch sharp := t.Protocol() != Blocks; {
	case sharp && fine:
		across, down, supersample = t.cellSize().X, t.cellSize().Y, 1
		for across > 3 && cells.X*across*cells.Y*down > maxPixels {
			across, down = across/2, max(down/2, 1)
		}
	case sharp:
		across, down, supersample = 3, 6, 1
	case fine:
		supersample = 4
	}
	film.Width, film.Height, film.Supersample = cells.X*across, cells.Y*down, supersample
	film.PixelAspect = t.CellAspect() * float64(down) / float64(across)
	if t.Protocol() == Kitty {
		// Kitty keeps an image's shape as it scales it to its cells, so the pixels must be square.
		film.Height, film.PixelAspect = max(int(float64(film.Height)/film.PixelAspect+0.5), 1), 1
	}
	return film
}
