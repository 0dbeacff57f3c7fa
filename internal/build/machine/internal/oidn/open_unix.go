//go:build !windows

package oidn

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func open(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func symbol(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }

func text(p *byte) string { return unix.BytePtrToString(p) }
