package canvas

import (
	"iter"
	"strings"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"kiln/internal/base/plain"
)

// Span is a stretch of text in one style.
type Span struct {
	Text  string
	Style Style
}

// Span returns text in this style.
func (p Style) Span(text string) Span { return Span{text, p} }

// glyphs yields the characters of s with their widths, and never a control character.
func glyphs(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for s := plain.Text(s); s != ""; {
			glyph, width, size := firstGlyph(s)
			s = s[size:]
			if width > 0 && !yield(glyph, width) {
				return
			}
		}
	}
}

func firstGlyph(s string) (glyph string, width, size int) {
	if s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return s[:1], 1, 1
	}
	glyph, width = ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	size = len(glyph)
	// Terminals disagree on the width of joined emoji and flags, so those lose all but their first rune.
	if ansi.StringWidthWc(glyph) != width || width > 2 {
		_, first := utf8.DecodeRuneInString(glyph)
		glyph, width = glyph[:first], ansi.StringWidth(glyph[:first])
		if ansi.StringWidthWc(glyph) != width || width > 2 {
			glyph, width = "?", 1
		}
	}
	return glyph, width, size
}

// Width returns the number of cells that s takes.
func Width(s string) (total int) {
	for _, width := range glyphs(s) {
		total += width
	}
	return total
}

// SpansWidth returns the number of cells that the spans take together.
func SpansWidth(spans ...Span) (total int) {
	for _, s := range spans {
		total += Width(s.Text)
	}
	return total
}

// Text writes s and returns the column after it. Text that is cut short ends in an ellipsis.
func (c Canvas) Text(x, y int, s string, style Style) int {
	for glyph, width := range glyphs(s) {
		if x+width > c.W {
			c.Set(c.W-1, y, "…", style)
			return c.W
		}
		c.Set(x, y, glyph, style)
		if width == 2 && c.holds(x, y) {
			c.Set(x+1, y, " ", style)
			c.cells[c.index(x+1, y)].Text = ""
		}
		x += width
	}
	return x
}

// Write writes spans one after another and returns the column after them.
func (c Canvas) Write(x, y int, spans ...Span) int {
	for _, s := range spans {
		x = c.Text(x, y, s.Text, s.Style)
	}
	return x
}

// Right writes spans against the right edge and returns the column where they start.
func (c Canvas) Right(y int, spans ...Span) int {
	x := max(c.W-SpansWidth(spans...), 0)
	c.Write(x, y, spans...)
	return x
}

// Center writes spans in the middle of a row.
func (c Canvas) Center(y int, spans ...Span) {
	c.Write(max(c.W-SpansWidth(spans...), 0)/2, y, spans...)
}

// Wrap breaks s into lines that fit a width.
func Wrap(s string, width int) (lines []string) {
	const unbreakable = "\u2011"
	for line := range strings.Lines(s) {
		// Lip Gloss breaks at any hyphen, and here most are minus signs.
		line = strings.ReplaceAll(plain.Text(strings.TrimRight(line, "\r\n")), "-", unbreakable)
		line = strings.ReplaceAll(lipgloss.Wrap(line, max(width, 1), ""), unbreakable, "-")
		lines = append(lines, strings.Split(line, "\n")...)
	}
	return lines
}

// Paragraph writes s from a row down, wrapped, and returns the row after it.
func (c Canvas) Paragraph(y int, s string, style Style) int {
	lines := Wrap(s, c.W)
	for i, line := range lines {
		if y+i == c.H-1 && i < len(lines)-1 {
			line += " " + lines[i+1] // too long, so that it ends in an ellipsis
		}
		c.Text(0, y+i, line, style)
	}
	return y + len(lines)
}
