package tui

import (
	"slices"

	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
)

// placed is a pane with its part of the screen, frame and all.
type placed struct {
	pane pane.Pane
	on   canvas.Canvas
}

// screen is one arrangement of panes.
type screen struct {
	name   string
	layOut func(p *pane.Set, c canvas.Canvas) []placed // in the order that Tab takes
	focus  pane.Pane
	detail pane.Pane // what Enter opens
}

// The screens that other panes send the user to.
const (
	viewScreen   = 1
	pagesScreen  = 2
	lightsScreen = 8
)

// spareTabs are the screens whose tabs a narrow window does without, in turn.
var spareTabs = []int{7, 10, 9, 5, 2, 6}

// roomy reports whether there is room for details beside lists.
func roomy(c canvas.Canvas) bool { return c.W >= 140 && c.H >= 36 }

func layOutWorld(p *pane.Set, c canvas.Canvas) []placed {
	if !roomy(c) {
		left, right := c.SplitX(min(c.W-47, c.W*11/20))
		chunks, log := right.SplitY(c.H * 3 / 5)
		return []placed{{p.Map, left}, {p.Chunks, chunks}, {p.Log, log}}
	}
	top, bottom := c.SplitY(c.H - max(c.H/3, 14))
	worldMap, view := top.SplitX(min(2*top.H, c.W*2/5))
	chunks, rest := bottom.SplitX(max(worldMap.W, c.W*2/5))
	figures, log := rest.SplitX(max(rest.W*9/20, 47))
	return []placed{{p.Map, worldMap}, {p.View, view}, {p.Chunks, chunks}, {p.Figures, figures}, {p.Log, log}}
}

func layOutView(p *pane.Set, c canvas.Canvas) []placed { return []placed{{p.View, c}} }

func layOutPages(p *pane.Set, c canvas.Canvas) []placed {
	if !roomy(c) {
		return []placed{{p.Page, c}}
	}
	page, side := c.SplitX(c.W - 52)
	chunks, figures := side.SplitY(c.H / 2)
	return []placed{{p.Page, page}, {p.Chunks, chunks}, {p.Figures, figures}}
}

func layOutChunks(p *pane.Set, c canvas.Canvas) []placed {
	withPacking := func(c canvas.Canvas) []placed {
		if !p.Packing.Wanted() {
			return []placed{{p.Chunks, c}}
		}
		chunks, packing := c.SplitY(c.H - min(c.H/2, 18))
		return []placed{{p.Chunks, chunks}, {p.Packing, packing}}
	}
	if !roomy(c) {
		return withPacking(c)
	}
	chunks, side := c.SplitX(c.W - max(c.W/3, 50))
	figures, worldMap := side.SplitY(c.H / 2)
	return append(withPacking(chunks), placed{p.Figures, figures}, placed{p.Map, worldMap})
}

func layOutSeams(p *pane.Set, c canvas.Canvas) []placed {
	if !roomy(c) {
		return []placed{{p.Seams, c}}
	}
	seams, seam := c.SplitX(max(c.W*2/5, 64))
	return []placed{{p.Seams, seams}, {p.Seam, seam}}
}

func layOutObjects(p *pane.Set, c canvas.Canvas) []placed {
	problems, usage := c.SplitY(c.H / 2)
	if roomy(c) {
		problems, usage = c.SplitX(c.W * 9 / 20)
	}
	return []placed{{p.Problems, problems}, {p.Usage, usage}}
}

func layOutActivity(p *pane.Set, c canvas.Canvas) []placed {
	top, bottom := c.SplitY(c.H - max(c.H/2-2, 8))
	timeline, round := top.SplitY(top.H / 2)
	round, stages := round.SplitX(c.W - 20)
	if roomy(c) {
		top, stages = top.SplitX(c.W - 30)
		timeline, round = top.SplitY(top.H / 2)
	}
	workers, rest := bottom.SplitX(c.W * 13 / 40)
	pace, memory := rest.SplitX(c.W * 13 / 40)
	return []placed{
		{p.Timeline, timeline}, {p.Round, round}, {p.Stages, stages},
		{p.Workers, workers}, {p.Pace, pace}, {p.Memory, memory},
	}
}

func layOutMachines(p *pane.Set, c canvas.Canvas) []placed {
	machines, bottom := c.SplitY(c.H - max(c.H/3, 8))
	pace, log := bottom.SplitX(c.W * 13 / 40)
	return []placed{{p.Machines, machines}, {p.Pace, pace}, {p.Log, log}}
}

func layOutLights(p *pane.Set, c canvas.Canvas) []placed {
	side, view := c.SplitX(min(max(c.W/4, 34), 52))
	lights, settings := side.SplitY(c.H - min(c.H/3, 10))
	switch {
	case !p.Why.Wanted():
		return []placed{{p.Lights, lights}, {p.Aimed, view}, {p.Settings, settings}}
	case roomy(c):
		view, why := view.SplitY(lights.H)
		return []placed{{p.Lights, lights}, {p.Aimed, view}, {p.Why, why}, {p.Settings, settings}}
	}
	top, why := c.SplitY(c.H - 8)
	lights, view = top.SplitX(side.W)
	return []placed{{p.Lights, lights}, {p.Aimed, view}, {p.Why, why}}
}

func layOutVerdict(p *pane.Set, c canvas.Canvas) []placed {
	queue, blocker := c.SplitY(c.H / 3)
	if roomy(c) {
		queue, blocker = c.SplitX(c.W * 9 / 20)
	}
	return []placed{{p.Queue, queue}, {p.Blocker, blocker}}
}

func layOutCompare(p *pane.Set, c canvas.Canvas) []placed {
	side, wipe := c.SplitX(min(max(c.W/4, 30), 52))
	edits, chunks := side.SplitY(c.H / 2)
	return []placed{{p.Baseline, chunks}, {p.Wipe, wipe}, {p.Edits, edits}}
}

// navigation is where the user is, and how they came there.
type navigation struct {
	panes    *pane.Set
	screens  []screen
	screen   int
	enlarged bool
	trail    []stop // the jumps that Esc undoes
}

type stop struct {
	screen   int
	focus    pane.Pane
	enlarged bool
}

func newNavigation(p *pane.Set) navigation {
	return navigation{panes: p, screens: []screen{
		{"World", layOutWorld, p.Map, p.Figures},
		{"View", layOutView, p.View, nil},
		{"Pages", layOutPages, p.Page, p.Figures},
		{"Chunks", layOutChunks, p.Chunks, p.Figures},
		{"Seams", layOutSeams, p.Seams, p.Seam},
		{"Objects", layOutObjects, p.Problems, nil},
		{"Activity", layOutActivity, p.Timeline, nil},
		{"Machines", layOutMachines, p.Machines, nil},
		{"Lights", layOutLights, p.Lights, nil},
		{"Verdict", layOutVerdict, p.Queue, nil},
		{"Diff", layOutCompare, p.Baseline, nil},
	}}
}

func (n *navigation) current() *screen { return &n.screens[n.screen] }

func (n *navigation) focus() pane.Pane { return n.current().focus }

// layOut places the panes. One that has the focus but no place of its own fills the screen.
func (n *navigation) layOut(c canvas.Canvas) []placed {
	all := n.current().layOut(n.panes, c)
	if n.enlarged || !slices.ContainsFunc(all, func(each placed) bool { return each.pane == n.focus() }) {
		return []placed{{n.focus(), c}}
	}
	return all
}

// show goes to a screen, closing the details that jumps have opened.
func (n *navigation) show(screen int) {
	for n.back() {
	}
	n.screen, n.enlarged = (screen+len(n.screens))%len(n.screens), false
}

func (n *navigation) jump(screen int, to pane.Pane) {
	if screen == n.screen && to == n.focus() {
		return
	}
	n.trail = append(n.trail, stop{n.screen, n.focus(), n.enlarged})
	n.screen, n.enlarged = screen, false
	n.current().focus = to
}

// reach goes to the pane whose own keys a scope holds, unless the focus has them, and reports whether it could.
func (n *navigation) reach(scope keys.Scope) bool {
	if scope == keys.Global || scope == keys.Baking || slices.Contains(n.focus().Scopes(), scope) {
		return true
	}
	const ample = 200
	room := canvas.New(ample, ample/4)
	for _, first := range []bool{true, false} { // a screen that is given over to the pane is the best
		for i, s := range n.screens {
			for at, each := range s.layOut(n.panes, room) {
				if (at == 0) == first && slices.Contains(each.pane.Scopes(), scope) {
					n.show(i)
					n.current().focus = each.pane
					return true
				}
			}
		}
	}
	return false
}

// back undoes an enlargement or a jump, and reports whether there was one.
func (n *navigation) back() bool {
	if n.enlarged {
		n.enlarged = false
		return true
	}
	if len(n.trail) == 0 {
		return false
	}
	last := n.trail[len(n.trail)-1]
	n.trail = n.trail[:len(n.trail)-1]
	n.screen, n.enlarged = last.screen, last.enlarged
	n.current().focus = last.focus
	return true
}

// tab moves the focus through the panes that have a place on c.
func (n *navigation) tab(c canvas.Canvas, steps int) {
	all := n.current().layOut(n.panes, c)
	i := slices.IndexFunc(all, func(each placed) bool { return each.pane == n.focus() })
	n.current().focus = all[(i+steps+2*len(all))%len(all)].pane
}
