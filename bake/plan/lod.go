package plan

import (
	"maps"
	"slices"

	"kiln/scene"
)

// groupLODs names each LOD group by its members, counts its levels from 0, and gives them one home.
func groupLODs(objects []*Object) {
	groups := map[string][]*Object{}
	for _, o := range objects {
		groups[o.Options.LODGroup] = append(groups[o.Options.LODGroup], o)
	}
	for name, named := range groups {
		for _, members := range overlapping(named, name != "") {
			joinLODs(members)
		}
	}
}

// overlapping parts objects that share a group's name by place, since copies of a model keep its names.
func overlapping(objects []*Object, grouped bool) (sets [][]*Object) {
	finest := slices.MinFunc(objects, func(a, b *Object) int {
		return a.Options.LODLevel - b.Options.LODLevel
	}).Options.LODLevel
	for _, o := range objects {
		if !grouped || o.Options.LODLevel == finest {
			sets = append(sets, []*Object{o})
		}
	}
	if !grouped {
		return sets
	}
	nearest := nearestOf(slices.Concat(sets...))
	for _, o := range objects {
		if o.Options.LODLevel != finest {
			i := nearest(o)
			sets[i] = append(sets[i], o)
		}
	}
	// A finest-level object that nothing was nearest to is another part of a model that it touches.
	var models []int
	for i, set := range sets {
		if len(set) > 1 {
			models = append(models, i)
		}
	}
	coarse := func(k int) scene.Box { return sets[models[k]][1].Bounds }
	index := IndexOf(len(models), coarse)
	for i, set := range sets {
		if len(set) != 1 {
			continue
		}
		first := len(models)
		index.Any(set[0].Bounds, func(k int) bool {
			if coarse(k).Overlaps(set[0].Bounds) {
				first = min(first, k)
			}
			return false
		})
		if first < len(models) {
			sets[models[first]], sets[i] = append(sets[models[first]], set[0]), nil
		}
	}
	return sets
}

func joinLODs(members []*Object) {
	levels, bounds := map[int]bool{}, scene.EmptyBox()
	for _, o := range members {
		levels[o.Options.LODLevel], bounds = true, bounds.Union(o.Bounds)
	}
	order := slices.Sorted(maps.Keys(levels))
	var looks []scene.Hash
	for _, o := range members {
		o.Options.LODLevel = slices.Index(order, o.Options.LODLevel)
		o.rehash()
		looks = append(looks, o.Look)
	}
	if len(levels) < 2 {
		return
	}
	slices.SortFunc(looks, compareHashes)
	group := NewDigest("group").Hashes(looks...).Sum()
	for _, o := range members {
		o.Group, o.home = group, bounds.Center()
		o.rehash()
	}
}
