package machine

import (
	"regexp"
	"runtime"
	"testing"

	"kiln/bake/bvh"
	"kiln/config"
)

func TestFlavorNamesTheKernelAndOnlyTheDenoiserInUse(t *testing.T) {
	plain := runtime.GOARCH + " " + bvh.Kernel()
	if got := Flavor(config.DenoiseBuiltin); got != plain {
		t.Errorf("got %q, want %q", got, plain)
	}
	if CheckDenoiser(config.DenoiseOIDN) != nil {
		t.Skip("Open Image Denoise is not installed")
	}
	if got := Flavor(config.DenoiseOIDN); !regexp.MustCompile(`^` + plain + ` OIDN 2\.\d+\.\d+$`).MatchString(got) {
		t.Errorf("with Open Image Denoise it is %q", got)
	}
}
