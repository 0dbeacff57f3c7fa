package sky

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/scene"
)

// The model and its constants are from Preetham, Shirley and Smits, "A Practical Analytic Model for
// Daylight", 1999.

const (
	// exposure brings real daylight down to the few lux that engines show without an exposure of their own.
	exposure = 1.0 / 20000
	// solarLux is the sun's illuminance above the air.
	solarLux = 128000
)

// Daylight returns a clear sky without its sun, and the sun's illuminance.
func Daylight(d config.Daylight) (picture *scene.Picture, sun scene.RGB) {
	toSun := ToSun(d, 0)
	radiance, lux := clearSky(toSun, d.Turbidity), sunlight(d.Elevation, d.Turbidity)
	onGround := lux.Mul(toSun.Y())
	for i := range width * height / 2 {
		from := direction(i%width, i/width)
		solidAngle := math.Sqrt(1-from.Y()*from.Y()) * 2 * math.Pi * math.Pi / (width * height)
		onGround = onGround.Add(radiance(from).Mul(from.Y() * solidAngle))
	}
	return Paint(func(from mgl64.Vec3) mgl64.Vec3 {
		if from.Y() < 0 {
			return onGround.Mul(d.GroundAlbedo / math.Pi * exposure)
		}
		return radiance(from).Mul(exposure)
	}), narrow(lux.Mul(exposure))
}

// ToSun points at the sun of a sky that is turned counter-clockwise by rotation degrees.
func ToSun(d config.Daylight, rotation float64) mgl64.Vec3 {
	up, flat := math.Sincos(mgl64.DegToRad(d.Elevation))
	east, north := math.Sincos(mgl64.DegToRad(d.Azimuth - rotation))
	return mgl64.Vec3{flat * east, up, -flat * north}
}

// sunlight is what is left of the sun after scattering by air and haze, in lux.
func sunlight(elevation, turbidity float64) (lux mgl64.Vec3) {
	airMass := 1 / (math.Sin(mgl64.DegToRad(elevation)) + 0.15*math.Pow(elevation+3.885, -1.253))
	for i, micrometres := range [3]float64{0.61, 0.55, 0.465} {
		air, haze := 0.008735*math.Pow(micrometres, -4.08), (0.04608*turbidity-0.04586)*math.Pow(micrometres, -1.3)
		lux[i] = solarLux * math.Exp(-airMass*(air+haze))
	}
	return lux
}

// perez holds, for luminance and the two chromaticities, the five coefficients of Perez's
// distribution, each as a slope in turbidity and an offset.
var perez = [3][5][2]float64{
	{{0.1787, -1.4630}, {-0.3554, 0.4275}, {-0.0227, 5.3251}, {0.1206, -2.5771}, {-0.0670, 0.3703}},
	{{-0.0193, -0.2592}, {-0.0665, 0.0008}, {-0.0004, 0.2125}, {-0.0641, -0.8989}, {-0.0033, 0.0452}},
	{{-0.0167, -0.2608}, {-0.0950, 0.0092}, {-0.0079, 0.2102}, {-0.0441, -1.6537}, {-0.0109, 0.0529}},
}

// The zenith's chromaticity has a row for each falling power of turbidity, and a column for each of
// the sun's angle from the zenith.
var (
	zenithX = mgl64.Mat3x4FromRows(mgl64.Vec4{0.00166, -0.00375, 0.00209, 0},
		mgl64.Vec4{-0.02903, 0.06377, -0.03202, 0.00394}, mgl64.Vec4{0.11693, -0.21196, 0.06052, 0.25886})
	zenithY = mgl64.Mat3x4FromRows(mgl64.Vec4{0.00275, -0.00610, 0.00317, 0},
		mgl64.Vec4{-0.04214, 0.08970, -0.04153, 0.00516}, mgl64.Vec4{0.15346, -0.26756, 0.06670, 0.26688})

	xyzToRGB = mgl64.Mat3FromRows(mgl64.Vec3{3.2406, -1.5372, -0.4986},
		mgl64.Vec3{-0.9689, 1.8758, 0.0415}, mgl64.Vec3{0.0557, -0.2040, 1.0570})
)

// clearSky returns the radiance in nits from directions above the horizon.
func clearSky(toSun mgl64.Vec3, t float64) func(from mgl64.Vec3) mgl64.Vec3 {
	spread := func(channel int, from mgl64.Vec3) float64 {
		k := func(i int) float64 { return perez[channel][i][0]*t + perez[channel][i][1] }
		cos := mgl64.Clamp(from.Dot(toSun), -1, 1)
		return (1 + k(0)*math.Exp(k(1)/from.Y())) * (1 + k(2)*math.Exp(k(3)*math.Acos(cos)) + k(4)*cos*cos)
	}
	a := math.Acos(toSun.Y())
	haze, angle := mgl64.Vec3{t * t, t, 1}, mgl64.Vec4{a * a * a, a * a, a, 1}
	scale := mgl64.Vec3{
		1000 * ((4.0453*t-4.9710)*math.Tan((4.0/9-t/120)*(math.Pi-2*a)) - 0.2155*t + 2.4192),
		haze.Dot(zenithX.Mul4x1(angle)), haze.Dot(zenithY.Mul4x1(angle)),
	}
	for i := range scale {
		scale[i] /= spread(i, mgl64.Vec3{0, 1, 0})
	}
	return func(from mgl64.Vec3) mgl64.Vec3 {
		luminance, x, y := scale[0]*spread(0, from), scale[1]*spread(1, from), scale[2]*spread(2, from)
		c := xyzToRGB.Mul3x1(mgl64.Vec3{x, y, 1 - x - y}.Mul(luminance / y))
		return mgl64.Vec3{max(c[0], 0), max(c[1], 0), max(c[2], 0)}
	}
}
