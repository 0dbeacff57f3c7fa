package unity_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kiln/internal/base/testtool"
)

// Unity has this library as a package, and Debian as libnewtonsoft-json5.0-cil.
const newtonsoft = "/usr/lib/cli/Newtonsoft.Json-5.0/Newtonsoft.Json.dll"

// The tests themselves are in C#, in Tests~/Cases. Each class there is a story in a project of its own.
func TestUnderMono(t *testing.T) {
	mono := testtool.Program(t, "mono")
	program, kiln := compile(t), testtool.Kiln(t)
	tell := func(t *testing.T, story, project string) {
		cmd := exec.CommandContext(t.Context(), mono, "--debug", program, story)
		cmd.Dir, cmd.Env = project, append(os.Environ(), "KILN="+kiln)
		var said strings.Builder
		cmd.Stderr = &said
		steps, err := cmd.Output()
		if err != nil || !strings.Contains(string(steps), "ok ") {
			t.Fatalf("%v\n%s%s", err, steps, &said)
		}
		t.Logf("\n%s", steps)
	}

	t.Run("Imported", func(t *testing.T) { tell(t, "Imported", withTown(t, kiln)) })
	t.Run("Refusals", func(t *testing.T) { tell(t, "Refusals", t.TempDir()) })
	for _, story := range []string{"Lights", "Scenes", "Splits", "Prefabs", "Materials", "Live"} {
		t.Run(story, func(t *testing.T) {
			project := t.TempDir()
			tell(t, story, project)
			written, _ := filepath.Glob(filepath.Join(project, "Kiln", "*", "*.glb"))
			testtool.ValidateGLTF(t, written...)
		})
	}
}

// compile builds the assemblies apart, as Unity does, so that the runtime cannot use the editor.
func compile(t *testing.T) (program string) {
	if _, err := os.Stat(newtonsoft); err != nil {
		t.Skip("Json.NET for Mono is not installed")
	}
	out := t.TempDir()
	build := func(name, folder string, rest ...string) {
		files, _ := filepath.Glob(folder + "/*.cs")
		below, _ := filepath.Glob(folder + "/*/*.cs")
		args := []string{"-debug", "-warnaserror", "-lib:" + out, "-out:" + filepath.Join(out, name)}
		if strings.HasSuffix(name, ".dll") {
			args = append(args, "-target:library")
		}
		testtool.Run(t, "mcs", append(append(append(args, rest...), files...), below...)...)
	}
	// The stand-ins have == without Equals, and fields that only tests set.
	build("UnityEngine.dll", "Tests~/UnityEngine", "-nowarn:649,660,661")
	build("UnityEditor.dll", "Tests~/UnityEditor", "-nowarn:649", "-r:UnityEngine.dll")
	build("Kiln.Player.dll", "Runtime", "-r:UnityEngine.dll")
	build("Kiln.Runtime.dll", "Runtime", "-define:UNITY_EDITOR", "-r:UnityEngine.dll")
	references := "-r:UnityEngine.dll,UnityEditor.dll,Kiln.Runtime.dll," + newtonsoft
	build("Kiln.Editor2022.dll", "Editor", references)
	build("Kiln.Editor.dll", "Editor", references,
		"-define:UNITY_6000_0_OR_NEWER,UNITY_6000_2_OR_NEWER,UNITY_6000_7_OR_NEWER")
	build("Kiln.Tests.exe", "Tests~/Cases", "-r:UnityEngine.dll,UnityEditor.dll,Kiln.Runtime.dll,Kiln.Editor.dll,"+newtonsoft)
	return filepath.Join(out, "Kiln.Tests.exe")
}
