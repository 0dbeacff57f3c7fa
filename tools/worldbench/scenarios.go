package main

import (
	"fmt"
	"os"
	"path/filepath"

	"kiln/config"
	"kiln/internal/base/atomicfile"
)

// timesOfDay keeps a project's own light as the first scenario. Each of the others has its own sky and its own sun.
const timesOfDay = `
[[scenario]]
name = "day"

[[scenario]]
name = "dusk"
sky = {model = "gradient", zenith = [0.1, 0.12, 0.3], horizon = [0.9, 0.45, 0.25]}
object = [{name = "*", emit = false}]
light = [{type = "directional", direction = [-0.9, -0.2, 0.3], color = [1, 0.5, 0.2], intensity = 3}]

[[scenario]]
name = "night"
sky = {color = [0.01, 0.015, 0.04]}
object = [{name = "*", emit = false}]
light = [{type = "directional", direction = [0.2, -0.7, -0.6], color = [0.6, 0.7, 1], intensity = 0.15}]
`

// scenarios compares seconds of CPU, which other programs on the machine change least.
func (b *bench) scenarios() {
	one := b.bake()
	fmt.Printf("one scenario     %8.2f s of CPU        peak RSS %d MiB\n", one.cpu, one.peak>>20)
	path := filepath.Join(b.dir, config.FileName)
	check(atomicfile.Write(path, append(must(os.ReadFile(path)), timesOfDay...)))
	check(os.RemoveAll(filepath.Join(b.dir, ".kiln")))
	check(os.RemoveAll(filepath.Join(b.dir, "baked")))
	three := b.bake()
	fmt.Printf("three scenarios  %8.2f s of CPU %5.2fx  peak RSS %d MiB\n",
		three.cpu, three.cpu/one.cpu, three.peak>>20)
}
