package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"kiln/formats/texture"
	"kiln/scene"
)

// Collector gathers a scene with its images, its warnings and the files that it depends on.
type Collector struct {
	*scene.Scene
	// Refusal is the first error from reserve. It fails the scene, even if it was over a file that may be left out.
	Refusal error

	reserve  scene.Reserve
	warned   map[string]bool
	followed map[string]bool
	images   map[string]scene.Hash        // by path; zero if unusable
	listings map[string]map[string]string // by folder, then by name as it is and folded
}

// NewCollector starts an empty scene.
func NewCollector(reserve scene.Reserve) *Collector {
	return &Collector{
		Scene:   &scene.Scene{Images: map[scene.Hash][]byte{}, ImageNames: map[scene.Hash]string{}},
		reserve: reserve,
		warned:  map[string]bool{}, followed: map[string]bool{},
		images: map[string]scene.Hash{}, listings: map[string]map[string]string{},
	}
}

// Load reads a scene file, and has decode collect its scene, with no more memory than it can reserve.
// With an error, it returns a scene that holds only Files and Warnings.
func Load(path string, reserve scene.Reserve, decode func(*Collector, []byte) error) (*scene.Scene, error) {
	c := NewCollector(reserve)
	data, err := c.Read(path)
	if err == nil {
		err = decode(c, data)
	}
	return c.Finish(err)
}

// Finish returns what Load does, given how the decoding ended.
func (c *Collector) Finish(err error) (*scene.Scene, error) {
	if err := cmp.Or(c.Refusal, err); err != nil {
		return &scene.Scene{Files: c.Files, Warnings: c.Warnings}, err
	}
	c.separateIDs()
	return c.Scene, nil
}

// Reserve asks for memory that the reading is about to take.
func (c *Collector) Reserve(bytes int) error {
	err := c.reserve(int64(bytes))
	c.Refusal = cmp.Or(c.Refusal, err)
	return err
}

// Warn adds a warning, unless it was given before.
func (c *Collector) Warn(format string, args ...any) {
	if w := scene.Warnf(format, args...); !c.warned[w.Text] {
		c.warned[w.Text] = true
		c.Warnings = append(c.Warnings, w)
	}
}

var (
	remote = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+:/|//|/\?\?/)`)
	rooted = regexp.MustCompile(`^([a-zA-Z]:|/)`)
)

// Locate returns the path of the file that a scene in folder calls name, and adds it to Files.
// The file need not exist.
func (c *Collector) Locate(folder, name string) (string, error) {
	slashed := strings.ReplaceAll(name, `\`, "/")
	if remote.MatchString(slashed) {
		return "", errors.New("it is a network address, and Kiln reads only local files; " +
			"put a copy beside the scene and name that")
	}
	path := join(folder, slashed)
	if rooted.MatchString(slashed) {
		// A full path is often from another machine, and the file has come along with the scene.
		path = filepath.Clean(slashed)
		if !filepath.IsAbs(path) || missing(path) {
			path = filepath.Join(folder, filepath.Base(path))
		}
	}
	c.follow(path)
	// Windows and macOS find a file in any case, and their users must be warned too.
	if actual, ok := c.anyCase(folder, path); ok && actual != path {
		if norm.NFC.String(actual) != norm.NFC.String(path) {
			c.Warn("%q differs in letter case from the file %q; rename one, or other programs will miss it",
				name, actual)
		}
		c.follow(actual)
		return actual, nil
	}
	return path, nil
}

// join reads ".." in a linked folder as the system does, from where the link leads. If nothing is
// there, it goes back the way that the link came.
func join(folder, name string) string {
	path := filepath.Join(folder, name)
	if filepath.IsLocal(name) {
		return path
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return path
	}
	beyond := filepath.Join(resolved, name)
	there, errThere := os.Stat(beyond)
	if here, err := os.Stat(path); errThere != nil || err == nil && os.SameFile(here, there) {
		return path
	}
	return beyond
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (c *Collector) follow(path string) {
	if !c.followed[path] {
		c.followed[path] = true
		c.Files = append(c.Files, path)
	}
}

// anyCase returns a path as its folders spell it. The scene's own folder, and those above it, are taken as they are.
func (c *Collector) anyCase(home, path string) (string, bool) {
	const slash = string(filepath.Separator)
	if filepath.Dir(path) == path || strings.HasPrefix(filepath.Clean(home)+slash, path+slash) {
		return path, true
	}
	folder, ok := c.anyCase(home, filepath.Dir(path))
	if !ok {
		return "", false
	}
	names, listed := c.listings[folder]
	if !listed {
		names = map[string]string{}
		entries, _ := os.ReadDir(folder) // a folder that cannot be listed has no match
		for _, entry := range entries {
			names[fold(entry.Name())] = entry.Name()
		}
		for _, entry := range entries {
			names[entry.Name()] = entry.Name()
		}
		c.listings[folder] = names
	}
	name := cmp.Or(names[filepath.Base(path)], names[fold(filepath.Base(path))])
	return filepath.Join(folder, name), name != ""
}

// fold also joins accents to their letters, which macOS may store apart.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// ImageFile adds the image that a scene in folder calls name. It warns of one that cannot be used,
// and returns the zero Hash.
func (c *Collector) ImageFile(folder, name string) scene.Hash {
	label := fmt.Sprintf("texture %.200q", name)
	path, err := c.Locate(folder, name)
	if err != nil {
		return c.Image(label, nil, err)
	}
	hash, known := c.images[path]
	if !known {
		data, err := c.Read(path)
		hash = c.Image(label, data, err)
		c.images[path] = hash
	}
	return hash
}

// Image adds the outcome of reading an encoded image, as ImageFile does.
func (c *Collector) Image(label string, data []byte, err error) scene.Hash {
	if err == nil {
		_, _, err = texture.Size(data)
	}
	switch {
	case c.Refusal != nil:
	case errors.Is(err, fs.ErrNotExist):
		c.Warn("%s is missing, so the material's plain colour stands in; "+
			"restore the file, or export the scene with its textures", label)
	case err != nil:
		c.Warn("%s cannot be used, so the material's plain colour stands in: %v", label, err)
	default:
		hash := scene.HashOf(data)
		c.Images[hash], c.ImageNames[hash] = data, label
		return hash
	}
	return scene.Hash{}
}
