// Package plain turns names and figures into short text that is safe to print on a terminal.
package plain

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-gl/mathgl/mgl64"
)

// Text returns s as one line that cannot steer a terminal. Control characters, line separators and
// marks that reorder text are spelled out, as \x1b is; bytes that are not UTF-8 become U+FFFD.
func Text(s string) string {
	return escape(s, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// JSON does the same for compact JSON, whose encoder lets some of those through. Its meaning is kept.
func JSON(s string) string {
	return escape(s, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

func escape(s string, spell func(rune) string) string {
	var b strings.Builder
	for _, r := range s {
		if steers(r) {
			b.WriteString(spell(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func steers(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Percent writes a share, with more decimals the smaller it is: 0.0123 is "1.23%".
func Percent(share float64) string {
	switch p := 100 * share; {
	case p == 0:
		return "0%"
	case math.Abs(p) < 9.995:
		return fmt.Sprintf("%.2f%%", p)
	case math.Abs(p) < 99.95:
		return fmt.Sprintf("%.1f%%", p)
	default:
		return fmt.Sprintf("%.0f%%", p)
	}
}

// Bytes writes a size in binary units: "1.5 MiB".
func Bytes(n int64) string {
	size, unit := float64(n), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if math.Abs(size) < 1023.5 {
			break
		}
		size, unit = size/1024, larger
	}
	if unit == "B" || math.Abs(size) >= 99.95 {
		return fmt.Sprintf("%.0f %s", size, unit)
	}
	return fmt.Sprintf("%.1f %s", size, unit)
}

// Number writes n in groups of three digits: "1,024".
func Number(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Count writes n with a noun that takes an s in the plural: "1 chunk", "1,024 chunks".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// List joins the first few items, and counts the rest: "a, b and 3 more".
func List(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(items[:limit], ", "), Number(len(items)-limit))
}

// Seconds writes a length of time: "0.4 s", "12 s", "3 min 05 s", "2 h 10 min".
func Seconds(s float64) string {
	switch whole := int(math.Round(s)); {
	case s < 9.95:
		return fmt.Sprintf("%.1f s", s)
	case whole < 60:
		return fmt.Sprintf("%d s", whole)
	case whole < 3600:
		return fmt.Sprintf("%d min %02d s", whole/60, whole%60)
	default:
		return fmt.Sprintf("%d h %02d min", whole/3600, whole/60%60)
	}
}

// Position writes a place in the world to the centimetre: "(12.5, 0, -3.25)".
func Position(p mgl64.Vec3) string {
	var parts [3]string
	for i, v := range p {
		// Adding zero turns −0 into 0.
		parts[i] = strconv.FormatFloat(math.Round(v*100)/100+0, 'f', -1, 64)
	}
	return "(" + strings.Join(parts[:], ", ") + ")"
}

// Figure writes a number to four significant digits, without an exponent: "0.5", "11310".
func Figure(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64) // it has just been written
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// Figures writes some numbers as Figure does, with commas between them.
func Figures(values ...float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = Figure(v)
	}
	return strings.Join(texts, ", ")
}
