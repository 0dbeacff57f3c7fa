package tui

import (
	"slices"

	"kiln/tui/internal/canvas"
	"kiln/tui/internal/pane"
)

// panes are all the models. Some appear on more than one screen.
type panes struct {
	worldMap, chunks, figures, log pane.Pane
	view                           *pane.View
	page                           *pane.Page
	packing                        *pane.Packing
	seams, seam                    pane.Pane
	problems, usage                pane.Pane
	timeline, round                pane.Pane
	workers, pace, stages, memory  pane.Pane
	machines                       pane.Pane
}

func newPanes(d *pane.Desk) panes {
	seams, timeline := pane.NewSeams(d), pane.NewTimeline(d)
	return panes{
		worldMap: pane.NewMap(d), chunks: pane.NewChunks(d), figures: pane.NewFigures(d), log: pane.NewLog(d),
		view: pane.NewView(d), page: pane.NewPage(d), packing: pane.NewPacking(d),
		seams: seams, seam: pane.NewSeam(seams),
		problems: pane.NewProblems(d), usage: pane.NewUsage(d),
		timeline: timeline, round: pane.NewRound(timeline),
		workers: pane.NewWorkers(d), pace: pane.NewPace(d), stages: pane.NewStages(d), memory: pane.NewMemory(d),
		machines: pane.NewMachines(d),
	}
}

// placed is a pane with its part of the screen, frame and all.
type placed struct {
	pane pane.Pane
	on   canvas.Canvas
}

// screen is one arrangement of panes.
type screen struct {
	name   string
	layOut func(p *panes, c canvas.Canvas) []placed // in the order that Tab takes
	focus  pane.Pane
	detail pane.Pane // what Enter opens
}

// The screens that other panes send the user to.
const (
	viewScreen  = 1
	pagesScreen = 2
)

// roomy reports whether there is room for details beside lists.
func roomy(c canvas.Canvas) bool { return c.W >= 140 && c.H >= 36 }

func layOutWorld(p *panes, c canvas.Canvas) []placed {
	if !roomy(c) {
		left, right := c.SplitX(min(c.W-44, c.W*11/20))
		chunks, log := right.SplitY(c.H * 3 / 5)
		return []placed{{p.worldMap, left}, {p.chunks, chunks}, {p.log, log}}
	}
	top, bottom := c.SplitY(c.H - max(c.H/3, 14))
	worldMap, view := top.SplitX(min(2*top.H, c.W*2/5))
	chunks, rest := bottom.SplitX(max(worldMap.W, c.W*2/5))
	figures, log := rest.SplitX(max(rest.W*9/20, 47))
	return []placed{{p.worldMap, worldMap}, {p.view, view}, {p.chunks, chunks}, {p.figures, figures}, {p.log, log}}
}

func layOutView(p *panes, c canvas.Canvas) []placed { return []placed{{p.view, c}} }

func layOutPages(p *panes, c canvas.Canvas) []placed {
	if !roomy(c) {
		return []placed{{p.page, c}}
	}
	page, side := c.SplitX(c.W - 52)
	chunks, figures := side.SplitY(c.H / 2)
	return []placed{{p.page, page}, {p.chunks, chunks}, {p.figures, figures}}
}

func layOutChunks(p *panes, c canvas.Canvas) []placed {
	withPacking := func(c canvas.Canvas) []placed {
		if !p.packing.Wanted() {
			return []placed{{p.chunks, c}}
		}
		chunks, packing := c.SplitY(c.H - min(c.H/2, 18))
		return []placed{{p.chunks, chunks}, {p.packing, packing}}
	}
	if !roomy(c) {
		return withPacking(c)
	}
	chunks, side := c.SplitX(c.W - max(c.W/3, 50))
	figures, worldMap := side.SplitY(c.H / 2)
	return append(withPacking(chunks), placed{p.figures, figures}, placed{p.worldMap, worldMap})
}

func layOutSeams(p *panes, c canvas.Canvas) []placed {
	if !roomy(c) {
		return []placed{{p.seams, c}}
	}
	seams, seam := c.SplitX(max(c.W*2/5, 64))
	return []placed{{p.seams, seams}, {p.seam, seam}}
}

func layOutObjects(p *panes, c canvas.Canvas) []placed {
	problems, usage := c.SplitY(c.H / 2)
	if roomy(c) {
		problems, usage = c.SplitX(c.W * 9 / 20)
	}
	return []placed{{p.problems, problems}, {p.usage, usage}}
}

func layOutActivity(p *panes, c canvas.Canvas) []placed {
	top, bottom := c.SplitY(c.H - max(c.H/2-2, 8))
	timeline, round := top.SplitY(top.H / 2)
	round, stages := round.SplitX(c.W - 20)
	if roomy(c) {
		top, stages = top.SplitX(c.W - 30)
		timeline, round = top.SplitX(top.W / 2)
	}
	workers, rest := bottom.SplitX(c.W * 13 / 40)
	pace, memory := rest.SplitX(c.W * 13 / 40)
	return []placed{{p.timeline, timeline}, {p.round, round}, {p.stages, stages}, {p.workers, workers}, {p.pace, pace}, {p.memory, memory}}
}

func layOutMachines(p *panes, c canvas.Canvas) []placed {
	machines, bottom := c.SplitY(c.H - max(c.H/3, 8))
	pace, log := bottom.SplitX(c.W * 13 / 40)
	return []placed{{p.machines, machines}, {p.pace, pace}, {p.log, log}}
}

// navigation is where the user is, and how they came there.
type navigation struct {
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

func newNavigation(p *panes) navigation {
	return navigation{screens: []screen{
		{"World", layOutWorld, p.worldMap, p.figures},
		{"View", layOutView, p.view, nil},
		{"Pages", layOutPages, p.page, p.figures},
		{"Chunks", layOutChunks, p.chunks, p.figures},
		{"Seams", layOutSeams, p.seams, p.seam},
		{"Objects", layOutObjects, p.problems, nil},
		{"Activity", layOutActivity, p.timeline, nil},
		{"Machines", layOutMachines, p.machines, nil},
	}}
}

func (n *navigation) current() *screen { return &n.screens[n.screen] }

func (n *navigation) focus() pane.Pane { return n.current().focus }

// layOut places the panes. One that has the focus but no place of its own fills the screen.
func (n *navigation) layOut(p *panes, c canvas.Canvas) []placed {
	all := n.current().layOut(p, c)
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
	n.trail, n.screen, n.enlarged = n.trail[:len(n.trail)-1], last.screen, last.enlarged
	n.current().focus = last.focus
	return true
}

// tab moves the focus through the panes that have a place on c.
func (n *navigation) tab(p *panes, c canvas.Canvas, steps int) {
	all := n.current().layOut(p, c)
	i := slices.IndexFunc(all, func(each placed) bool { return each.pane == n.focus() })
	n.current().focus = all[(i+steps+2*len(all))%len(all)].pane
}
