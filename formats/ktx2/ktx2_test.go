package ktx2

import (
	"bytes"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"kiln/internal/base/testtool"
	"kiln/scene"
)

// labelled returns a cubemap whose texels hold their mip, their face and their index.
func labelled() [][6]*scene.Picture {
	mips := make([][6]*scene.Picture, 3)
	for mip := range mips {
		for face := range faces {
			p := scene.NewPicture(4>>mip, 4>>mip)
			for i := range p.Pix {
				p.Pix[i] = scene.RGB{R: float32(mip + 1), G: float32(face + 1), B: float32(i + 1)}
			}
			mips[mip][face] = p
		}
	}
	return mips
}

func TestOnlyAWholeFileComesBack(t *testing.T) {
	data := Cube(labelled()).Encode()
	if got, err := DecodeCube(data); err != nil || !reflect.DeepEqual(got, labelled()) {
		t.Errorf("got %v, %v", got, err)
	}
	for length := range data {
		if _, err := DecodeCube(data[:length]); err == nil {
			t.Fatalf("the first %d bytes pass for a file", length)
		}
	}
}

const describe = `
const ktx = require('ktx-parse'), k = ktx.read(new Uint8Array(require('fs').readFileSync(0))), d = k.dataFormatDescriptor[0];
const half = h => (1 + (h & 1023) / 1024) * 2 ** ((h >> 10) - 15);
const last = l => [...new Uint16Array(l.levelData.slice(-8).buffer)].map(half);
console.log(k.vkFormat == ktx.VK_FORMAT_R16G16B16A16_SFLOAT, d.transferFunction == ktx.KHR_DF_TRANSFER_LINEAR,
	k.pixelWidth, k.faceCount, k.keyValue.KTXwriter, d.samples.map(s => s.bitOffset + ':' + s.bitLength).join(),
	k.levels.map(l => l.levelData.length + ':' + last(l)).join(' '));`

func TestKTXParseReadsIt(t *testing.T) {
	testtool.NodeModule(t, "ktx-parse")
	node := exec.Command("node", "-e", describe)
	node.Stdin = bytes.NewReader(Cube(labelled()).Encode())
	out, err := node.Output()
	const want = "true true 4 6 Kiln 0:15,16:15,32:15,48:15 768:1,6,16,1 192:2,6,4,1 48:3,6,1,1"
	if got := strings.TrimSpace(string(out)); err != nil || got != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

const describeFloats = `
const ktx = require('ktx-parse'), k = ktx.read(new Uint8Array(require('fs').readFileSync(0)));
console.log(k.vkFormat == ktx.VK_FORMAT_R32G32B32A32_SFLOAT, k.typeSize,
	k.dataFormatDescriptor[0].samples.map(s => s.bitOffset + ':' + s.bitLength).join(),
	[...new Float32Array(k.levels[0].levelData.slice(-16).buffer)].join());`

func TestASunPastAHalfIsKept(t *testing.T) {
	mips := labelled()
	mips[0][5].Pix[15].G = 1234567
	data := Cube(mips).Encode()
	if got, err := DecodeCube(data); err != nil || !reflect.DeepEqual(got, mips) {
		t.Errorf("got %v, %v", got, err)
	}
	testtool.NodeModule(t, "ktx-parse")
	node := exec.Command("node", "-e", describeFloats)
	node.Stdin = bytes.NewReader(data)
	out, err := node.Output()
	const want = "true 4 0:31,32:31,64:31,96:31 1,1234567,16,1"
	if got := strings.TrimSpace(string(out)); err != nil || got != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func FuzzDecodeCube(f *testing.F) {
	f.Add(Cube(labelled()).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		mips, _ := DecodeCube(data)
		for level, mip := range mips {
			for _, face := range mip {
				if size := mips[0][0].Width >> level; size < 1 || len(face.Pix) != size*size {
					t.Fatalf("level %d has %d texels, and should be %d a side", level, len(face.Pix), size)
				}
			}
		}
	})
}
