package project

import "kiln/scene"

const MaxGroups = maxGroups

func (w *World) Markers() []scene.Marker { return w.markers }
