package ledger

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kiln/internal/base/atomicfile"
	"kiln/internal/base/plain"
)

// Refusal is the error of a change that would lose something that is not Kiln's.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a Refusal that names some of the folder's files, and then says why.
func (f *Folder) Refuse(names []string, why string) error {
	return &Refusal{f.list(names) + ": " + why}
}

// list names the first few of some files, by their paths.
func (f *Folder) list(names []string) string {
	const maxNamed = 3
	var paths []string
	for _, name := range names {
		paths = append(paths, f.Path(name))
	}
	return plain.List(paths, maxNamed)
}

// Check refuses if a file under one of the names is not Kiln's, or is read-only.
func (f *Folder) Check(names ...string) error {
	var foreign, readOnly []string
	for _, name := range names {
		if state, _ := f.Look(name); state == Foreign {
			foreign = append(foreign, name)
		} else if f.readOnly(name) {
			readOnly = append(readOnly, name)
		}
	}
	if ledger := filepath.Base(f.ledger); len(names) > 0 && f.readOnly(ledger) {
		readOnly = append(readOnly, ledger)
	}
	if len(foreign) > 0 {
		return f.Refuse(foreign, "not written by Kiln, or changed since, so Kiln will not replace it; "+
			"move or delete it, or choose another place for the output")
	}
	if len(readOnly) > 0 {
		return f.Refuse(readOnly, "read-only, and has to change; "+
			"check it out in your version control (p4 edit), or make it writable")
	}
	return nil
}

func (f *Folder) readOnly(name string) bool {
	info, err := os.Stat(f.Path(name))
	return err == nil && atomicfile.ReadOnly(info)
}

// File is a file to be written.
type File struct {
	Name string
	Data []byte
}

// Holds reports whether a file is there already.
func (f *Folder) Holds(file File) bool {
	_, sum := f.Look(file.Name)
	return sum == sumOf(file.Data)
}

// Write writes files one after another, each whole, or refuses before the first. A name may come twice.
// A file that already has its bytes is not touched, so that no engine imports it again.
func (f *Folder) Write(files ...File) error {
	var changing []atomicfile.File
	var names []string
	for _, file := range files {
		if _, sum := f.lookAfresh(file.Name); sum != sumOf(file.Data) || slices.Contains(names, file.Name) {
			changing = append(changing, atomicfile.File{Path: f.Path(file.Name), Data: file.Data})
			names = append(names, file.Name)
		}
	}
	if err := f.Check(names...); err != nil {
		return err
	}
	for _, file := range files {
		f.Vouch(file.Name, sumOf(file.Data))
	}
	if err := f.save(); err != nil {
		return err
	}
	return atomicfile.WriteAll(changing)
}

// WriteFile writes one file of a kind, such as "picture", that shares its folder with anything else.
func WriteFile(kind, path string, data []byte) error {
	return Open(filepath.Dir(path), kind).Write(File{filepath.Base(path), data})
}

// Remove deletes a file if it is Kiln's and not read-only, and reports whether the name is then free.
func (f *Folder) Remove(name string) (gone bool, err error) {
	if state, _ := f.lookAfresh(name); state == Foreign || f.readOnly(name) {
		return false, nil
	}
	if err := atomicfile.Remove(f.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return true, nil
}

// Prune deletes Kiln's files that are not wanted, with the folders that this empties and what a killed run left half
// written. It returns a warning if it kept unwanted files, as changed or read-only. Nothing may be being written.
func (f *Folder) Prune(wanted func(name string) bool) (warning string, err error) {
	names := f.Names()
	if len(names) == 0 {
		return "", nil
	}
	// What vouches for a file may be deleted before it is.
	if err := f.save(); err != nil {
		return "", err
	}
	spellings := map[string]string{}
	for _, name := range names {
		if wanted(name) {
			spellings[strings.ToLower(name)] = name
		}
	}
	var kept []string
	present, folders := map[string]Sum{}, map[string]bool{}
	for _, name := range names {
		folders[path.Dir(name)] = true
		if !wanted(name) {
			// Where letter case does not count, a chunk that was renamed only in case has the same files.
			if other, ok := spellings[strings.ToLower(name)]; ok && SamePlace(f.Path(name), f.Path(other)) {
				continue
			}
			gone, failed := f.Remove(name)
			err = cmp.Or(err, failed)
			if !gone && failed == nil {
				kept = append(kept, name)
			}
		}
		if state, sum := f.Look(name); state == Own {
			present[name] = sum
		}
	}
	for folder := range folders {
		err = cmp.Or(err, f.tidy(folder))
	}
	if len(kept) > 0 {
		warning = f.list(kept) + ": no longer used, and kept as changed or read-only; delete what you do not need"
	}
	return warning, cmp.Or(err, f.compact(present))
}

// tidy deletes a folder's half-written files, and then the folder and those above it while they are empty.
func (f *Folder) tidy(folder string) (err error) {
	entries, _ := os.ReadDir(f.Path(folder)) // it need not exist
	for _, entry := range entries {
		if atomicfile.IsTemporary(entry.Name()) {
			err = cmp.Or(err, atomicfile.Remove(f.Path(path.Join(folder, entry.Name()))))
		}
	}
	for ; folder != "."; folder = path.Dir(folder) {
		info, missing := os.Lstat(f.Path(folder))
		if entries, _ := os.ReadDir(f.Path(folder)); missing != nil || !info.IsDir() || len(entries) > 0 {
			break
		}
		_ = atomicfile.Remove(f.Path(folder)) // an empty folder harms nothing
	}
	return err
}

// SamePlace reports whether two paths exist and are one. It sees through links and letter case.
func SamePlace(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
