package light

import "golang.org/x/sys/cpu"

func weigh(n *lightNode, r *Receiver, weights *lanes) {
	if cpu.X86.HasAVX {
		weighAVX(n, r, weights)
	} else {
		weighPortable(n, r, weights)
	}
}

// weighAVX is weighPortable, to the last bit.
//
//go:noescape
func weighAVX(n *lightNode, r *Receiver, weights *lanes)
