package exr

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"kiln/internal/base/testtool"
)

func TestOpenImageIOReadsFloats(t *testing.T) {
	p, in, out := noise(301, 37), filepath.Join(t.TempDir(), "in.exr"), filepath.Join(t.TempDir(), "out.exr")
	for i := range p.Pix {
		p.Pix[i] = p.Pix[i].Scale([]float32{1e-7, 1.0001, 1e6}[i%3])
	}
	if err := os.WriteFile(in, EncodeLight(nil, p, true), 0o600); err != nil {
		t.Fatal(err)
	}
	testtool.Run(t, "oiiotool", in, "--compression", "piz", "-o", out)
	if !slices.Equal(mustDecode(t, read(t, out)).Pix, p.Pix) {
		t.Error("the pixels changed")
	}
}
