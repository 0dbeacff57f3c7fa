//go:build !amd64

package light

func weigh(n *lightNode, r *Receiver, weights *lanes) { weighPortable(n, r, weights) }
