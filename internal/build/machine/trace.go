package machine

import (
	"context"
	"runtime"

	"kiln/bake"
	"kiln/bake/bvh"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/build/machine/internal/oidn"
	"kiln/scene"
)

// Trace is where a job becomes its result, for a build and for a worker alike. It returns the result encoded too.
func (m *Machine) Trace(ctx context.Context, job *plan.Job, meter *bake.Meter) (*bake.Raw, []byte, error) {
	raw, err := m.Baker.Trace(ctx, job, meter)
	if err != nil {
		return nil, nil, err
	}
	data, err := raw.MarshalBinary()
	return raw, data, err
}

// Flavor names all that can change a result on this machine and is not in its job: the architecture, the ray kernel
// and, for a job with the denoiser config.DenoiseOIDN, that library's version.
func Flavor(denoiser string) string {
	flavor := runtime.GOARCH + " " + bvh.Kernel()
	if denoiser == config.DenoiseOIDN {
		version, _ := oidn.Version() // without the library, no such job is traced
		flavor += " OIDN " + version
	}
	return flavor
}

// CheckDenoiser returns an error that says how to get a denoiser, if this machine lacks it.
func CheckDenoiser(denoiser string) (err error) {
	if denoiser == config.DenoiseOIDN {
		_, err = oidn.Version()
	}
	return err
}

// ResultID names a job's result as machines of one flavor trace it.
type ResultID struct {
	Job    scene.Hash
	Flavor string
}

// OwnResult names the result that this machine traces.
func OwnResult(job *plan.Job) ResultID { return ResultID{job.Key, Flavor(job.Settings.Trace.Denoise)} }

// Key returns what the result is stored under wherever flavors meet.
func (id ResultID) Key() scene.Hash { return scene.HashOf(append(id.Job[:], id.Flavor...)) }
