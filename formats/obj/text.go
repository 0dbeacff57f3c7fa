package obj

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"kiln/formats/internal/limit"
)

// eachStatement calls handle with each line's first word and the rest. A line that ends in a
// backslash goes on in the next, unless it is a map, which exporters point at a bare folder.
func eachStatement(text string, handle func(keyword string, args fields) error) error {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var joined strings.Builder
	for number := 1; text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		line = trimBlanks(line)
		if strings.HasPrefix(line, "#") {
			continue
		}
		if start, goesOn := strings.CutSuffix(line, `\`); goesOn && text != "" && !strings.HasPrefix(line, "map_") {
			joined.WriteString(start + " ")
			continue
		}
		if joined.Len() > 0 {
			line = joined.String() + line
			joined.Reset()
		}
		args := fields(line)
		keyword := args.next()
		if err := handle(keyword, args); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

// fields is what is left of a line.
type fields string

// isBlank also takes the spaces that come with text pasted from a page or typed with a modifier key,
// and those of no width.
func isBlank(r rune) bool {
	return r <= ' ' || unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// firstRune reads a byte that is not UTF-8 as Latin-1, which has a no-break space of its own.
func firstRune(s string) (r rune, size int) {
	r, size = utf8.DecodeRuneInString(s)
	if size == 1 {
		r = rune(s[0])
	}
	return r, size
}

func skipBlanks(s string) string {
	for s != "" {
		r, size := firstRune(s)
		if !isBlank(r) {
			break
		}
		s = s[size:]
	}
	return s
}

func trimBlanks(s string) string { return strings.TrimRightFunc(skipBlanks(s), isBlank) }

// materialKey is the same for names that differ only in their blanks, or in how accents are stored.
func materialKey(name string) string {
	if !utf8.ValidString(name) {
		return name
	}
	return strings.Join(strings.FieldsFunc(norm.NFC.String(name), isBlank), " ")
}

// next takes a word. It returns "" at the end of the line and at a comment.
func (f *fields) next() string {
	s, end := skipBlanks(string(*f)), 0
	for end < len(s) && s[end] > ' ' && s[end] != '#' {
		if s[end] < utf8.RuneSelf {
			end++
			continue
		}
		r, size := firstRune(s[end:])
		if isBlank(r) {
			break
		}
		end += size
	}
	*f = fields(s[end:])
	return s[:end]
}

// name returns the rest of the line, which may hold blanks and '#'. It is a copy, so that it does
// not keep the whole file in memory.
func (f fields) name() string { return strings.Clone(trimBlanks(string(f))) }

// numbers takes as many numbers as there are and out holds, and needs at needed the given count.
func (f *fields) numbers(out []float64, needed int) (count int, err error) {
	for ; count < len(out); count++ {
		before := *f
		word := f.next()
		if word == "" {
			break
		}
		v, err := strconv.ParseFloat(word, 64)
		if err != nil || !(math.Abs(v) <= limit.Coordinate) {
			*f = before
			return count, fmt.Errorf("%.40q is not a finite number up to %g with a point for its decimals; "+
				"mend it, or export the scene again", word, limit.Coordinate)
		}
		out[count] = v
	}
	if count < needed {
		return count, fmt.Errorf("there are %d numbers where %d are needed; "+
			"if the file is truncated, export it again", count, needed)
	}
	return count, nil
}
