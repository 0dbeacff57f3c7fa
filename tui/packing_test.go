package tui_test

import "testing"

func TestADeveloperWeighsUnrealsLayouts(t *testing.T) {
	p := openYard(t)
	p.press("4").sees("-Unreal packing")
	p.save("kiln.toml", []byte(yardSettings+"[[export]]\nname = \"phone\"\ntarget = \"unreal\"\n"))
	p.sees("Unreal packing", `phone +hq = false .* saves .*, 50%`, `bottom = "direction" .* costs .*, \d+%`)
	p.save("kiln.toml", []byte(yardSettings+"[[export]]\nname = \"phone\"\ntarget = \"unreal\"\nhq = false\n"))
	p.sees(`hq = true .* costs .*, 100%`, "-lq = false")
}
