// Screenshots makes the README's pictures. It bakes the demo with the workstation open in a terminal emulator, and
// draws that screen and a render of the result.
//
//	go run ./tools/screenshots [FOLDER]
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/vt"

	"kiln/internal/base/atomicfile"
	"kiln/internal/build"
	"kiln/internal/project/demo"
	"kiln/internal/render"
	"kiln/tui"
)

func main() {
	flag.Parse()
	if err := run(cmp.Or(flag.Arg(0), filepath.Join("docs", "images"))); err != nil {
		log.Fatal(err)
	}
}

func run(to string) (err error) {
	scratch, err := os.MkdirTemp("", "kiln-screenshots")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	dir := filepath.Join(scratch, "kiln-demo")
	if err := demo.Write(dir); err != nil {
		return err
	}
	w, err := build.Open(build.Options{Dir: dir})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()

	ctx, quit := signal.NotifyContext(context.Background(), os.Interrupt)
	defer quit()
	input, keyboard := io.Pipe()
	t := &terminal{
		screen: vt.NewEmulator(180, 50), keyboard: keyboard, quit: quit, err: errors.New("the bake was interrupted"),
	}
	go func() { _, _ = io.Copy(io.Discard, t.screen) }() // its answers to queries
	err = tui.Run(ctx, w, func(string) string { return "" },
		tea.WithInput(input), tea.WithOutput(t), tea.WithWindowSize(t.screen.Width(), t.screen.Height()),
		tea.WithColorProfile(colorprofile.TrueColor), tea.WithEnvironment([]string{"TERM=xterm-256color"}))
	if err := cmp.Or(err, t.err); err != nil {
		return err
	}

	viewer := render.NewViewer(w.Out(), 0)
	film := render.Film{Width: 1600, Height: 800, Supersample: 3}
	frame, err := viewer.Draw(context.Background(), render.View{Film: film, Camera: viewer.Cameras()[0]})
	if err := cmp.Or(err, frame.Damage); err != nil {
		return err
	}
	return errors.Join(save(to, "workstation.png", t.screenshot), save(to, "demo.png", frame.Image))
}

// terminal shows the workstation. Once the bake is over it opens the Lights screen, asks why a point is lit, and takes
// a screenshot.
type terminal struct {
	screen     *vt.Emulator
	keyboard   io.Writer
	step       int // of the script
	quit       func()
	screenshot image.Image
	err        error // why there is none
}

// script is what to wait for on a finished screen, and the keys to press then.
var script = [][2]string{{"● Up to date", "9j"}, {"° up", "y"}, {"Bounced", ""}}

func (t *terminal) Write(p []byte) (int, error) {
	// Bubble Tea counts on a terminal's driver to add the carriage returns.
	_, err := t.screen.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n")))
	text := t.screen.String()
	if strings.Contains(text, "× Failed") {
		t.err = fmt.Errorf("the demo did not bake:\n%s", text)
		t.quit()
	} else if strings.Contains(text, script[t.step][0]) && !strings.Contains(text, "drawing") {
		if keys := script[t.step][1]; keys != "" {
			t.step++
			go func() { _, _ = io.WriteString(t.keyboard, keys) }() // it fails only once the workstation has ended
		} else {
			t.screenshot, t.err = rasterize(t.screen)
			t.quit()
		}
	}
	return len(p), err
}

func save(dir, name string, picture image.Image) error {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestCompression}
	if err := encoder.Encode(&file, picture); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, name), file.Bytes())
}
