package config

import "kiln/scene"

// Sky is the light from beyond the world. There is none unless Given is set.
type Sky struct {
	Given, ColorGiven   bool // whether [sky] was written, and its colour
	Off                 bool
	Color               scene.RGB
	Intensity, Rotation float64
	Group, Model        string
	Image               string // absolute or from the project's folder, with forward slashes
	Gradient            Gradient
	Daylight            Daylight
}

// Gradient is a sky of three radiances.
type Gradient struct {
	Zenith, Horizon, Ground scene.RGB
}

// Daylight is a clear sky with its sun.
type Daylight struct {
	Elevation, Azimuth, Turbidity, GroundAlbedo float64
	Sun                                         string
}

func (s *Sky) table() table {
	g, d := &s.Gradient, &s.Daylight
	return table{name: "sky", keys: keys{
		newKey(&s.Color, "color", white, color).noteGiven(&s.ColorGiven).
			doc("The sky's radiance, or the tint of its image or model."),
		newKey(&s.Intensity, "intensity", 1, between(0, maxIntensity)).doc("Multiplies the sky."),
		emitKey(&s.Off),
		newKey(&s.Rotation, "rotation", 0, degrees).doc("Turns the sky about +Y, counter-clockwise seen from above."),
		newKey(&s.Group, "group", nil, groupName).doc("The sky's light group."),
		newKey(&s.Model, "model", "none", oneOf("none", "gradient", "daylight")).
			doc("A procedural sky to use instead of a plain colour or an image."),
		newKey(&s.Image, "image", nil, filePath).onlyFor("model", "none").
			doc("An equirectangular `.hdr` or `.exr` file whose top row is +Y. The path may be absolute."),
		newKey(&g.Zenith, "zenith", []any{0.2, 0.35, 0.7}, color).onlyFor("model", "gradient").
			doc("The radiance straight up."),
		newKey(&g.Horizon, "horizon", []any{0.7, 0.75, 0.8}, color).onlyFor("model", "gradient").
			doc("The radiance at the horizon. It blends into the other two with the sine of the elevation."),
		newKey(&g.Ground, "ground", []any{0.15, 0.15, 0.15}, color).onlyFor("model", "gradient").
			doc("The radiance straight down."),
		newKey(&d.Elevation, "sun_elevation", 45, between(0, 90)).onlyFor("model", "daylight").
			doc("The sun's angle above the horizon."),
		newKey(&d.Azimuth, "sun_azimuth", 225, between(-360, 360)).onlyFor("model", "daylight").
			doc("The sun's compass bearing, with north at −Z and east at +X."),
		newKey(&d.Turbidity, "turbidity", 3, between(2, 10)).onlyFor("model", "daylight").
			doc("The amount of haze. 2 is mountain air."),
		newKey(&d.GroundAlbedo, "ground_albedo", 0.2, between(0, 1)).onlyFor("model", "daylight").
			doc("How much the ground below the horizon reflects."),
		newKey(&d.Sun, "sun", "baked", oneOf("baked", "mixed", "realtime", "off")).onlyFor("model", "daylight").
			doc("The sun's mode. Use `off` to add a sun of your own."),
	}}
}
