package unreal

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kiln/internal/base/testtool"
	"kiln/scene"
)

// job is a fragment shader to run in Chromium, once for each of its outputs.
type job struct {
	Shader                 string
	Textures               []packedTexture
	Width, Height, Outputs int
	check                  func(t *testing.T, outputs [][]vector)
}

func shipped(t *testing.T, name string) string {
	t.Helper()
	text, err := shaders.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// newJob wraps statements that can use uv, the textures by name, and the test page's normal on Unreal's axes.
func newJob(t *testing.T, width, height int, textures []packedTexture, statements string, outputs ...string) job {
	source := "#version 300 es\nprecision highp float;\nprecision highp sampler2D;\n" + shipped(t, "KilnLightmap.glsl")
	for _, texture := range textures {
		source += "uniform sampler2D " + strings.ReplaceAll(texture.Name, "-", "_") + ";\n"
	}
	source += fmt.Sprintf(`uniform int wanted;
		out vec4 color;
		void main() {
			vec2 uv = kilnPageUV(gl_FragCoord.xy / vec2(%d, %d) * 2.0 - 0.5, vec4(0.5, 0.5, 0.25, 0.25)), at = floor(gl_FragCoord.xy);
			vec3 k = vec3(0, 1, 2);
			vec3 normal = kilnSwapAxes(normalize(sin(at.x * (0.2 + 0.07 * k) + at.y * (0.9 - 0.11 * k) + k) + vec3(0, 0.01, 0)));
			%s
			color = vec4[](%s)[wanted];
		}`, width, height, statements, strings.Join(outputs, ", "))
	return job{Shader: source, Textures: textures, Width: width, Height: height, Outputs: len(outputs)}
}

func runInChromium(t *testing.T, jobs map[string]job) {
	browser, flags := testtool.Chromium(t)
	var names []string
	var list []job
	for name, j := range jobs {
		names, list = append(names, name), append(list, j)
	}
	dir := t.TempDir()
	data, err := json.Marshal(list)
	if err == nil {
		err = os.CopyFS(dir, os.DirFS("testdata"))
	}
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "jobs.js"), "const jobs = "+string(data))
	page := testtool.Run(t, browser, append(flags, "--user-data-dir="+filepath.Join(dir, "profile"), "--dump-dom", filepath.Join(dir, "draw.html"))...)
	var results [][][]vector
	found := regexp.MustCompile(`(?s)<pre id="result">(.*?)</pre>`).FindSubmatch(page)
	if found == nil || json.Unmarshal(found[1], &results) != nil || len(results) != len(list) {
		t.Fatalf("Chromium gave %.600s", page)
	}
	for i, j := range list {
		t.Run(names[i], func(t *testing.T) { j.check(t, results[i]) })
	}
}

func glsl(vectors ...vector) string {
	var each []string
	for _, v := range vectors {
		each = append(each, fmt.Sprintf("vec4(%e, %e, %e, %e)", v[0], v[1], v[2], v[3]))
	}
	return strings.Join(each, ", ")
}

func rgb(v vector) scene.RGB { return scene.RGB{R: v[0], G: v[1], B: v[2]} }
