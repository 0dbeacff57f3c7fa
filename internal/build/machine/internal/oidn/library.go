package oidn

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// library is the part of Open Image Denoise 2's C interface that Kiln uses.
type library struct {
	version string

	newDevice      func(kind int32) uintptr
	getDeviceInt   func(device uintptr, name string) int32
	setDeviceInt   func(device uintptr, name string, value int32)
	setDeviceBool  func(device uintptr, name string, value bool)
	commitDevice   func(device uintptr)
	getDeviceError func(device uintptr, message **byte) int32
	releaseDevice  func(device uintptr)
	newFilter      func(device uintptr, kind string) uintptr
	setImage       func(filter uintptr, name string, pixels unsafe.Pointer, format int32,
		width, height, offset, pixelStride, rowStride uintptr)
	commitFilter  func(filter uintptr)
	executeFilter func(filter uintptr)
	releaseFilter func(filter uintptr)
}

// places lists where the library may be: where KILN_OIDN says, or else beside the programs that ship
// with it, in the active conda environment, and wherever the system looks.
func places() []string {
	if path := os.Getenv("KILN_OIDN"); path != "" {
		return []string{path}
	}
	folder, name := "lib", "libOpenImageDenoise.so.2"
	switch runtime.GOOS {
	case "darwin":
		name = "libOpenImageDenoise.2.dylib"
	case "windows":
		folder, name = "bin", "OpenImageDenoise.dll"
	}
	var paths []string
	if program, err := exec.LookPath("oidnDenoise"); err == nil {
		paths = append(paths, filepath.Join(filepath.Dir(program), "..", folder, name))
	}
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		paths = append(paths, filepath.Join(prefix, folder, name), filepath.Join(prefix, "Library", folder, name))
	}
	return append(paths, name)
}

// loaded holds each library that has been opened, by its path. They stay for the life of the process.
var loaded sync.Map

func load() (*library, error) {
	for _, path := range places() {
		if known, ok := loaded.Load(path); ok {
			return known.(*library), nil
		}
		if handle, err := open(path); err == nil {
			l, err := bind(handle)
			if err != nil {
				return nil, fmt.Errorf("%s is not Open Image Denoise: %w", path, err)
			}
			loaded.Store(path, l)
			return l, nil
		}
	}
	return nil, errors.New(`denoise = "oidn" needs Intel Open Image Denoise 2, which was not found: ` +
		`download it from openimagedenoise.org or install the conda-forge package openimagedenoise, then add its bin ` +
		`folder to the PATH or set KILN_OIDN to the library's file; or set denoise = "builtin"`)
}

func bind(handle uintptr) (*library, error) {
	l := &library{}
	for name, function := range map[string]any{
		"oidnNewDevice": &l.newDevice, "oidnSetDeviceInt": &l.setDeviceInt, "oidnSetDeviceBool": &l.setDeviceBool,
		"oidnCommitDevice": &l.commitDevice, "oidnGetDeviceError": &l.getDeviceError,
		"oidnGetDeviceInt": &l.getDeviceInt, "oidnReleaseDevice": &l.releaseDevice,
		"oidnNewFilter": &l.newFilter, "oidnSetSharedFilterImage": &l.setImage, "oidnCommitFilter": &l.commitFilter,
		"oidnExecuteFilter": &l.executeFilter, "oidnReleaseFilter": &l.releaseFilter,
	} {
		address, err := symbol(handle, name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(function, address)
	}
	l.version = l.readVersion()
	return l, nil
}
