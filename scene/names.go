package scene

import "strings"

// IsHiddenName reports whether Unreal or Godot would never draw a mesh of this name, such as a collider.
func IsHiddenName(name string) bool {
	for _, prefix := range []string{"UCX_", "UBX_", "USP_", "UCP_"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	name = strings.TrimRight(strings.ToLower(name), "0123456789 _.") // copies are numbered
	for _, hint := range []string{"colonly", "convcolonly", "navmesh", "occonly", "noimp"} {
		rest, ends := strings.CutSuffix(name, hint)
		if ends && strings.TrimRight(rest, "-_") != rest || strings.Contains(name, "$"+hint) {
			return true
		}
	}
	return false
}
