package scene

import (
	"fmt"
	"strings"
	"unicode"
)

// Warning tells of something that was skipped, stood in for or doubtful, and does not stop a bake.
type Warning struct {
	Text string
	// Cause is the same for warnings that have one remedy, whatever they name. It is never shown.
	Cause string
	File  string // the scene file, if it is about one
}

// Warnf formats a warning. Its cause is the format, and the words of any error among the arguments.
func Warnf(format string, args ...any) Warning {
	w := Warning{Text: fmt.Sprintf(format, args...), Cause: format}
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			w.Cause += strings.Join(strings.FieldsFunc(err.Error(), unicode.IsDigit), "")
		}
	}
	return w
}

// About sets a warning apart from those of its format that are about something else.
func (w Warning) About(what string) Warning {
	w.Cause += what
	return w
}

func (w Warning) String() string { return w.Text }
