package config

import (
	"bytes"
	"errors"
	"path/filepath"

	"kiln/internal/base/atomicfile"
)

// Editor changes a project's kiln.toml, with undo and redo. All that an edit does not change stays byte for byte, and
// a reader sees the old file or the new one, never a part. One goroutine uses it at a time.
type Editor struct {
	path       string
	undo, redo []revision
	open       bool // whether the last revision can take in more of the same
}

// revision is the file before and after one step of the history.
type revision struct {
	what          string
	before, after []byte
}

const maxRevisions = 200

// NewEditor returns an editor of dir/kiln.toml, which need not exist.
func NewEditor(dir string) *Editor { return &Editor{path: filepath.Join(dir, FileName)} }

// Edit writes what change does to the file as it now is, unless that leaves it invalid. A run of edits that are
// described alike is one step to undo.
func (e *Editor) Edit(what string, change func(*Draft)) error {
	before, err := readFile(e.path)
	if err != nil {
		return err
	}
	d, err := newDraft(before)
	if err != nil {
		return err
	}
	change(d)
	after, err := d.file()
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if err := atomicfile.Edit(e.path, after); err != nil {
		return err
	}
	if last := len(e.undo) - 1; e.open && e.undo[last].what == what && bytes.Equal(e.undo[last].after, before) {
		e.undo[last].after = after
	} else {
		e.undo = append(e.undo[max(len(e.undo)+1-maxRevisions, 0):], revision{what, before, after})
	}
	e.redo, e.open = nil, true
	return nil
}

// Undo takes back the last step, and says what it was. With none, it returns no text and no error.
func (e *Editor) Undo() (what string, err error) { return e.step(&e.undo, &e.redo) }

// Redo makes again the step that was last taken back.
func (e *Editor) Redo() (what string, err error) { return e.step(&e.redo, &e.undo) }

var errEditedElsewhere = errors.New(FileName + " has been changed elsewhere since, and that change would be lost")

func (e *Editor) step(from, to *[]revision) (string, error) {
	if len(*from) == 0 {
		return "", nil
	}
	last := (*from)[len(*from)-1]
	now, err := readFile(e.path)
	if err != nil {
		return "", err
	}
	if !bytes.Equal(now, last.after) {
		return "", errEditedElsewhere
	}
	if err := atomicfile.Edit(e.path, last.before); err != nil {
		return "", err
	}
	*from, *to = (*from)[:len(*from)-1], append(*to, revision{last.what, last.after, last.before})
	e.open = false
	return last.what, nil
}
