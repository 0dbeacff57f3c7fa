package cluster

import (
	"errors"

	"kiln/bake/plan"
	"kiln/internal/base/codec"
	"kiln/scene"
)

// payload is a job as it travels. Its sky, like its meshes and images, goes once for all jobs.
type payload struct {
	Job *plan.Job
	Sky scene.Hash // of the encoded sky
}

// leftOut is all of a job that stays at home, since light does not depend on it. Any other field
// travels, with no need to name it.
var leftOut = []string{
	"plan.Job.Sky", "plan.Job.Duplicates",
	"plan.Object.Name", "plan.Object.File", "plan.Object.Extras", "scene.Light.Extras",
	"plan.Object.shape", "plan.Object.proxy", "plan.Object.surface", // only planning reads these
}

var (
	payloads = codec.New[payload](leftOut...)
	skies    = codec.New[scene.Sky]()
)

func decodeSky(data []byte) (*plan.Sky, error) {
	sky, err := skies.Unmarshal(data)
	if err != nil {
		return nil, err
	}
	if p := sky.Image; p != nil && (p.Width < 1 || p.Height < 1 || len(p.Pix)%p.Width != 0 || len(p.Pix)/p.Width != p.Height) {
		return nil, errors.New("the sky's image is not of its stated size")
	}
	return plan.NewSky(*sky), nil
}
