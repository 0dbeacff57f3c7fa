package three

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"kiln/internal/base/testtool"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// browser is a page in Chromium, behind testdata/drive.cjs.
type browser struct {
	commands *json.Encoder
	answers  *json.Decoder
}

func newBrowser(t *testing.T) *browser {
	testtool.NodeModule(t, "playwright-core")
	path, flags := testtool.Chromium(t)
	flags = append(flags, "--disable-gpu-compositing", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	cmd := exec.Command("node", append([]string{"testdata/drive.cjs", path}, flags...)...)
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	t.Cleanup(func() {
		check(in.Close())
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	})
	return &browser{json.NewEncoder(in), json.NewDecoder(out)}
}

func ask[T any](t *testing.T, b *browser, command ...any) T {
	t.Helper()
	var answer struct {
		Value T
		Error string
	}
	check(b.commands.Encode(command))
	check(b.answers.Decode(&answer))
	if answer.Error != "" {
		t.Fatalf("%.200v: %.3000s", command, answer.Error)
	}
	return answer.Value
}

func (b *browser) do(t *testing.T, command ...any) {
	t.Helper()
	ask[any](t, b, command...)
}

// set gives values to the panel's controls, by their IDs.
func (b *browser) set(t *testing.T, values map[string]any) {
	t.Helper()
	b.do(t, "run", fmt.Sprintf(`for (const [id, value] of Object.entries(%s)) {
		const control = Object.assign(document.getElementById(id), { value });
		for (const event of ["input", "change"]) control.dispatchEvent(new Event(event, { bubbles: true }));
	}`, must(json.Marshal(values))))
}

func (b *browser) text(t *testing.T, id string) string {
	t.Helper()
	return ask[string](t, b, "run", fmt.Sprintf(`document.getElementById(%q).textContent`, id))
}

// await waits until an element has some text in it.
func (b *browser) await(t *testing.T, id, text string) {
	t.Helper()
	b.do(t, "until", fmt.Sprintf(`document.getElementById(%q).textContent.includes(%q)`, id, text))
}

// quiet fails the test if the page has logged a warning or an error.
func (b *browser) quiet(t *testing.T) {
	t.Helper()
	if complaints := ask[[]string](t, b, "complaints"); len(complaints) > 0 {
		t.Errorf("the page says:\n%.3000s", strings.Join(complaints, "\n"))
	}
}

// picture waits for the fly-through to load what is in range, and takes a screenshot.
func (b *browser) picture(t *testing.T) image.Image {
	t.Helper()
	b.do(t, "until", `document.getElementById("status").textContent.startsWith("At") || document.getElementById("problems").textContent`)
	if problem := ask[string](t, b, "run", `document.getElementById("problems").textContent`); problem != "" {
		t.Fatal(problem)
	}
	return must(png.Decode(bytes.NewReader(ask[[]byte](t, b, "picture"))))
}

// start runs Kiln until it is stopped or the test ends, and returns its events.
func start(t *testing.T, args ...string) (events *json.Decoder, stop func()) {
	cmd := exec.Command(testtool.Kiln(t), args...)
	cmd.Stderr = os.Stderr
	out := must(cmd.StdoutPipe())
	check(cmd.Start())
	stop = sync.OnceFunc(func() {
		go io.Copy(io.Discard, out)                  //nolint:errcheck // it ends with the process
		if cmd.Process.Signal(os.Interrupt) != nil { // as on Windows
			_, _ = cmd.Process.Kill(), cmd.Wait()
		} else if err := cmd.Wait(); err != nil {
			t.Errorf("kiln %s ends with %v", args[0], err)
		}
	})
	t.Cleanup(stop)
	return json.NewDecoder(out), stop
}

// until reads events as far as one of a kind, and returns its address if it has one.
func until(t *testing.T, events *json.Decoder, kind string) string {
	var event struct{ Event, URL string }
	for event.Event != kind {
		if err := events.Decode(&event); err != nil {
			t.Fatalf("no %s event came: %v", kind, err)
		}
	}
	return event.URL
}

// view runs kiln view until the test ends, and returns its address.
func view(t *testing.T, dir string, flags ...string) string {
	events, _ := start(t, append([]string{"view", dir, "--json", "--three", testtool.NodeModule(t, "three")}, flags...)...)
	address := until(t, events, "serving")
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("kiln view serves at %q", address)
	}
	return address
}
