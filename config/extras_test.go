package config

import (
	"fmt"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

func TestASceneSetsItsOwnSkyAndUnits(t *testing.T) {
	c := mustParse(t, "[sky]\ncolor = [1, 0, 0]")
	own, warnings, err := c.ForScene("town/inn.glb", extras(t, `{"kiln_light_units": "blender", "kiln_skye": 1,
		"kiln": {"light_units": "gltf", "sky": {"image": "../noon.hdr", "rotation": 90}}}`))
	equal(t, err, nil)
	equal(t, fmt.Sprintln(own.Sky.Given, own.Sky.Image, own.Sky.Rotation, own.Scene.LightUnits), "true noon.hdr 90 blender\n")
	mentions(t, warnings, "kiln_skye")
	equal(t, c.Scene.LightUnits, "gltf")

	own, _, _ = c.ForScene("shed.glb", nil)
	equal(t, own.Sky.Given, false)

	for text, cause := range map[string]string{
		`{"kiln": 3}`:                            "must be an object",
		`{"kiln_light_units": "watts"}`:          "kiln_light_units",
		`{"kiln_sky": {"colour": [1, 1, 1]}}`:    "unknown key",
		`{"kiln_sky": {"intensity": -1}}`:        "intensity",
		`{"kiln_sky": {"image": "/noon.hdr"}}`:   "not a relative path",
		`{"kiln_sky": {"image": "C:/noon.hdr"}}`: "not a relative path",
	} {
		_, _, err := c.ForScene("inn.glb", extras(t, text))
		mentions(t, err, cause)
	}
}

func TestAreaLightsFollowTheirNodes(t *testing.T) {
	panel := func(text string, place mgl64.Mat4) ([]scene.Light, error) {
		return AreaLights([]scene.Object{{Name: "Mark"}, {ID: "7be1", Name: "Panel", Transform: place, Extras: extras(t, text)}})
	}
	const written = `{"kiln": {"area_light": {"size": [2, 0.5], "intensity": 12}}}`
	zUp := mgl64.Mat4{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 4, 3, 0, 1}
	for scale, down := range map[mgl64.Vec3]float32{{3, 2, 1}: -1, {-3, 2, 1}: -1, {3, 2, -5}: 1} {
		lights, err := panel(written, zUp.Mul4(mgl64.Scale3D(scale.Elem())))
		if err != nil || len(lights) != 1 {
			t.Fatal(lights, err)
		}
		l := lights[0]
		if l.ID != "7be1" || l.Position != (mgl64.Vec3{4, 3, 0}) || l.Direction != (scene.Vec3{Y: down}) ||
			l.Size != (scene.Vec2{X: 6, Y: 1}) || l.Intensity != 12 {
			t.Errorf("scaled by %v, it is %+v", scale, l)
		}
	}
	_, err := panel(written, mgl64.Scale3D(1, 0, 1))
	mentions(t, err, "has no area")
	_, err = panel(`{"kiln_area_light": {"watts": 10}}`, zUp)
	mentions(t, err, "watts")
}

func TestWaiversHoldByIDThroughRenames(t *testing.T) {
	dir := t.TempDir()
	wall := quality.Object{Name: "Wall\n", File: "inn.glb", ID: "7be1"}
	floor := quality.Object{Name: "Floor", File: "inn.glb", ID: "inn.glb#Floor"}
	equal(t, addWaiver(dir, wall, floor, "hidden by a rug"), nil)
	c, err := Load(dir, nil)
	equal(t, err, nil)
	for other, want := range map[quality.Object]bool{
		{Name: "Renamed", File: "inn.glb", ID: "7be1"}:       true,
		{Name: "Copy", File: "inn.glb", ID: "7be1~5f0c21aa"}: true,
		{Name: "Wall\n", File: "inn.glb", ID: "7be10"}:       false,
		{Name: "Wall\n", File: "docks.glb", ID: "7be1"}:      false,
	} {
		if waived := c.WaiverFor(floor, other) != nil; waived != want {
			t.Errorf("%+v is waived: %v", other, waived)
		}
	}
}
