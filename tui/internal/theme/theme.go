// Package theme holds the one set of styles that every pane draws with.
package theme

import (
	"image/color"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"

	"kiln/tui/internal/canvas"
)

// Theme suits one terminal. Colour never carries a meaning alone: a glyph or a word goes with it.
type Theme struct {
	// Rich says that the terminal has 256 colours or more. One with fewer is taken for a console, whose font has no
	// braille either.
	Rich bool

	Text, Strong, Faint canvas.Style
	Accent, Title       canvas.Style
	Border              canvas.Style
	Good, Warn, Bad     canvas.Style
	Info                canvas.Style
	// Cursor marks the chosen row of the pane that has the focus, and Chosen that of any other.
	Cursor, Chosen canvas.Style
	Tab, Banner    canvas.Style
}

// New returns the theme for a terminal's colours and background.
func New(profile colorprofile.Profile, dark bool) *Theme {
	lightDark, complete := lipgloss.LightDark(dark), lipgloss.Complete(profile)
	either := func(light, dark string) color.Color { return lightDark(lipgloss.Color(light), lipgloss.Color(dark)) }
	ink := func(basic color.Color, onLight, onDark string) canvas.Style {
		full := either(onLight, onDark)
		return canvas.Style{FG: canvas.ColorOf(complete(basic, colorprofile.ANSI256.Convert(full), full))}
	}
	// Among 256 colours, only greys are quiet enough to lie behind a row.
	wash := func(lightGrey, darkGrey, onLight, onDark string) canvas.Color {
		return canvas.ColorOf(complete(nil, either(lightGrey, darkGrey), either(onLight, onDark)))
	}
	accent := ink(lightDark(lipgloss.Magenta, lipgloss.Yellow), "#b4530a", "#ffab5e")
	red := ink(lipgloss.Red, "#c42b45", "#ff6e7f").FG
	t := &Theme{
		Rich:   profile >= colorprofile.ANSI256,
		Strong: canvas.Style{Bold: true},
		Faint:  ink(lipgloss.BrightBlack, "#6b707c", "#8a90a0"),
		Accent: accent,
		Title:  canvas.Style{FG: accent.FG, Bold: true},
		Border: ink(lipgloss.BrightBlack, "#b9bdc7", "#474c5a"),
		Good:   ink(lipgloss.Green, "#0b7a62", "#5fd7b0"),
		Warn:   ink(lipgloss.Yellow, "#8f6a00", "#e8cf6a"),
		Bad:    canvas.Style{FG: red, Bold: true},
		Info:   ink(lightDark(lipgloss.Blue, lipgloss.Cyan), "#1f63c0", "#74b6ff"),
		Cursor: canvas.Style{BG: wash("252", "238", "#f6dfc5", "#453a33"), Bold: true},
		Chosen: canvas.Style{BG: wash("255", "235", "#e9e9ec", "#292b33")},
		Tab:    canvas.Style{FG: accent.FG, Bold: true, Reverse: true},
		Banner: canvas.Style{FG: red, Bold: true, Reverse: true},
	}
	if !t.Rich {
		t.Cursor, t.Chosen = canvas.Style{Reverse: true}, t.Strong
	}
	return t
}
