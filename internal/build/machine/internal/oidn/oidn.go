// Package oidn runs Intel Open Image Denoise. It loads the library when it is first asked for, so Kiln
// builds and runs without it.
package oidn

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"unsafe"

	"kiln/scene"
)

// Version returns the library's, or an error that says how to get the library.
func Version() (string, error) {
	l, err := load()
	if err != nil {
		return "", err
	}
	return l.version, nil
}

const cpuDevice = 1

func (l *library) readVersion() string {
	device := l.newDevice(cpuDevice)
	if device == 0 {
		return "" // Denoise will say why
	}
	defer l.releaseDevice(device)
	n := l.getDeviceInt(device, "version")
	return fmt.Sprintf("%d.%d.%d", n/10000, n/100%100, n%100)
}

// Denoise filters one lightmap page.
func Denoise(ctx context.Context, page *scene.Picture) (*scene.Picture, error) {
	const threeFloats = 3
	l, err := load()
	if err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	// The library keeps its last error by thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	// It runs in place of one of Kiln's threads, and on the CPU so that its result does not depend on a GPU.
	device := l.newDevice(cpuDevice)
	if device == 0 {
		return nil, l.fault(device)
	}
	defer l.releaseDevice(device)
	l.setDeviceInt(device, "numThreads", 1)
	l.setDeviceBool(device, "setAffinity", false)
	l.commitDevice(device)
	filter := l.newFilter(device, "RTLightmap")
	if filter == 0 {
		return nil, l.fault(device)
	}
	defer l.releaseFilter(filter)

	denoised := scene.NewPicture(page.Width, page.Height)
	var pinned runtime.Pinner
	defer pinned.Unpin()
	for name, picture := range map[string]*scene.Picture{"color": page, "output": denoised} {
		pinned.Pin(&picture.Pix[0])
		width, height := uintptr(page.Width), uintptr(page.Height)
		l.setImage(filter, name, unsafe.Pointer(&picture.Pix[0]), threeFloats, width, height, 0, 0, 0)
	}
	l.commitFilter(filter)
	l.executeFilter(filter)
	return denoised, l.fault(device)
}

func (l *library) fault(device uintptr) error {
	var message *byte
	if code := l.getDeviceError(device, &message); code != 0 || device == 0 {
		return fmt.Errorf("the denoiser failed with code %d: %s", code, text(message))
	}
	return nil
}
