// Recording makes the README's recording of live light. It watches the demo, edits it, and draws each state of the live
// folder for as long as that lasted. Run it with nothing else running.
//
//	go run ./tools/recording [FILE]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/internal/base/atomicfile"
	"kiln/internal/build"
	"kiln/internal/project/demo"
	"kiln/internal/render"
)

// edits change the demo's kiln.toml, one after another.
var edits = []struct{ what, from, to string }{
	{"Turn the sun", "[0.90, -0.29, -0.32]", "[0.45, -0.55, -0.70]"},
	{"Dim the sun", "intensity = 10 ", "intensity = 1.5 "},
	{"Add a lamp", "[[reflection]]", "[[light]]\ntype = 'point'\nposition = [24, 3, 24]\nintensity = 150\n" +
		"color = [1, 0.5, 0.2]\nrange = 16\n\n[[reflection]]"},
	{"Move the lamp", "[24, 3, 24]", "[31, 3, 27]"},
}

// The recording follows each edit for so long, and then skips to its final light, which it holds for a while.
const followed, held = 3 * time.Second, 1500 * time.Millisecond

// shot is the live folder at one moment.
type shot struct {
	folder, caption string
	at              time.Duration // in the recording
}

func main() {
	flag.Parse()
	if err := run(cmp.Or(flag.Arg(0), filepath.Join("docs", "images", "live.gif"))); err != nil {
		log.Fatal(err)
	}
}

func run(to string) (err error) {
	scratch, err := os.MkdirTemp("", "kiln-recording")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	dir := filepath.Join(scratch, "kiln-demo")
	if err := demo.Write(dir); err != nil {
		return err
	}
	w, err := build.Open(build.Options{Dir: dir, Focus: &mgl64.Vec3{26, 2, 25}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	ctx, stop := context.WithCancelCause(context.Background())
	r := &recorder{workspace: w, scratch: scratch, stop: stop}
	if err := cmp.Or(w.Watch(ctx, r.hear), context.Cause(ctx)); !errors.Is(err, context.Canceled) {
		return err
	}
	frames, err := drawShots(r.shots, filepath.Join(scratch, "shown"))
	if err != nil {
		return err
	}
	return atomicfile.Write(to, encode(frames, r.shots, r.start))
}

// recorder makes the next edit whenever the watch is idle, and keeps the live folder's states.
type recorder struct {
	workspace *build.Workspace
	scratch   string
	stop      context.CancelCauseFunc

	shots []shot
	done  int           // how many edits have been saved
	saved time.Time     // the last of them
	start time.Duration // of that edit in the recording
	first time.Duration // from its save to its first light
}

func (r *recorder) hear(event build.Event) {
	since := time.Since(r.saved)
	switch e := event.(type) {
	case build.Failed:
		r.stop(errors.New(e.Message))
	case build.Live:
		if r.done > 0 && since < followed {
			r.first = cmp.Or(r.first, since)
			r.keep(r.start+since, "%s: light after %.1f s", edits[r.done-1].what, r.first.Seconds())
		}
	case build.Idle:
		if r.done > 0 {
			r.start += followed
			r.keep(r.start, "%s: light after %.1f s, final after %.0f s",
				edits[r.done-1].what, r.first.Seconds(), since.Seconds())
			r.start += held
		}
		r.edit()
	}
}

func (r *recorder) edit() {
	if r.done == len(edits) {
		r.stop(nil)
		return
	}
	edit, path := edits[r.done], r.workspace.SettingsFile()
	r.keep(r.start, "%s: saved", edit.what)
	text, err := os.ReadFile(path)
	if err == nil && !strings.Contains(string(text), edit.from) {
		err = fmt.Errorf("the demo's settings no longer have %q", edit.from)
	}
	r.done, r.saved, r.first = r.done+1, time.Now(), 0
	edited := strings.Replace(string(text), edit.from, edit.to, 1)
	if err := cmp.Or(err, atomicfile.Write(path, []byte(edited))); err != nil {
		r.stop(err)
	}
}

// keep notes the live folder as it is now. Its files are replaced by renaming, so links keep them.
func (r *recorder) keep(at time.Duration, format string, args ...any) {
	s := shot{filepath.Join(r.scratch, fmt.Sprint(len(r.shots))), fmt.Sprintf(format, args...), at}
	r.shots = append(r.shots, s)
	var links atomicfile.Batch
	err := fs.WalkDir(os.DirFS(r.workspace.LiveDir()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			links.Link(filepath.Join(r.workspace.LiveDir(), name), filepath.Join(s.folder, name))
		}
		return err
	})
	if err := cmp.Or(err, links.Commit()); err != nil {
		r.stop(err)
	}
}

// drawShots uses one viewer, so that all have one exposure. It moves each shot to the folder shown.
func drawShots(shots []shot, shown string) (frames []*image.RGBA, err error) {
	viewer := render.NewViewer(shown, 0)
	view := render.View{
		Film:   render.Film{Width: 720, Height: 360, Supersample: 3},
		Camera: render.Camera{Eye: mgl64.Vec3{31, 15, 47}, Target: mgl64.Vec3{26, 2, 24}},
	}
	for _, s := range shots {
		if err := cmp.Or(os.RemoveAll(shown), os.Rename(s.folder, shown)); err != nil {
			return nil, err
		}
		folder, err := baked.Open(shown)
		if err != nil {
			return nil, err
		}
		for _, entry := range folder.Entries() {
			viewer.Reload(entry.ID)
		}
		frame, err := viewer.Draw(context.Background(), view)
		if err := cmp.Or(err, frame.Damage); err != nil {
			return nil, err
		}
		frames = append(frames, frame.Image)
	}
	return frames, nil
}
