// Command screenshots makes the README's pictures. It bakes the demo with the workstation open in a
// terminal emulator, and draws that screen and a render of the result.
//
//	go run ./tui/cmd/screenshots [FOLDER]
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
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"kiln/internal/build"
	"kiln/internal/project/demo"
	"kiln/internal/render"
	"kiln/tui/internal/emulator"
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, cmp.Or(flag.Arg(0), filepath.Join("docs", "images")))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "screenshots:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, to string) (err error) {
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

	screen, err := workstation(ctx, w)
	if err != nil {
		return err
	}
	render, err := town(ctx, w.Out())
	if err != nil {
		return err
	}
	return errors.Join(save(to, "workstation.png", screen), save(to, "demo.png", render))
}

// workstation returns the first screen once the bake is over and its pictures are drawn.
func workstation(ctx context.Context, w *build.Workspace) (shot image.Image, err error) {
	session, err := emulator.Start(w, emulator.Options{Width: 200, Height: 60, Background: emulator.Paper})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	var failed error
	err = session.Wait(ctx, func(s emulator.Screen) bool {
		switch text := s.String(); {
		case strings.Contains(text, "× Failed"):
			failed = fmt.Errorf("the demo did not bake:\n%s", text)
		case strings.Contains(text, "● Up to date") && !strings.Contains(text, "drawing"):
			shot, failed = s.Photograph()
		}
		return shot != nil || failed != nil
	})
	return shot, errors.Join(err, failed)
}

// town renders the baked files from the demo's first camera.
func town(ctx context.Context, baked string) (image.Image, error) {
	viewer := render.NewViewer(baked, 0)
	view := render.View{Film: render.Film{Width: 1600, Height: 800, Supersample: 3}}
	if cameras := viewer.Cameras(); len(cameras) > 0 {
		view.Camera = cameras[0]
	}
	frame, err := viewer.Draw(ctx, view)
	return frame.Image, errors.Join(err, frame.Damage)
}

func save(dir, name string, picture image.Image) error {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestCompression}
	if err := errors.Join(encoder.Encode(&file, picture), os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	fmt.Println(filepath.Join(dir, name))
	return os.WriteFile(filepath.Join(dir, name), file.Bytes(), 0o666)
}
