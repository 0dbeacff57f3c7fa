package keys

// Action is what a key asks for. The pane that has the focus gives it its exact meaning.
type Action uint8

// The actions.
const (
	ShowWorld Action = iota + 1
	ShowView
	ShowPages
	ShowChunks
	ShowSeams
	ShowObjects
	ShowActivity
	ShowMachines
	ShowLights
	ShowVerdict
	ShowCompare
	NextScreen
	PreviousScreen
	NextPane
	PreviousPane
	Enlarge
	Back
	Help
	Command
	Suspend
	Quit
	NextChunk
	PreviousChunk
	Before
	NextScenario
	FadeOn
	FadeBack
	Brighter
	Darker

	Pause
	Cancel
	Continue
	Rebake
	Prefer
	LiveOnly
	Edit
	Report
	Undo
	Redo

	Up
	Down
	Left
	Right
	FarUp
	FarDown
	FarLeft
	FarRight
	First
	Last
	Forward
	Backward
	StepLeft
	StepRight
	ZoomIn
	ZoomOut
	Fit

	Open
	Filter
	Sort
	Reverse
	Failing
	NextMode
	PreviousMode
	Camera
	NextPage
	Coarser
	Finer
	Outlines
	Look
	Texels
	Waive
	NextMap
	PreviousMap

	Place
	Remove
	Carry
	Finish
	Shading
	PixelLights
	Shadows
	Probes
	Why
	Colour
	Warmer
	Cooler
	Mute
	Solo
	Raise
	Lower
	AddLamp
	AddSun
	Pin
)

var bindings = map[Scope][]Binding{
	Global: {
		{ShowWorld, "1", "World: the map, the chunks and the log", ""},
		{ShowView, "2", "3D view", ""},
		{ShowPages, "3", "Lightmap pages", ""},
		{ShowChunks, "4", "Chunks against the gates", ""},
		{ShowSeams, "5", "Seams, worst first", ""},
		{ShowObjects, "6", "Objects: problems and texel use", ""},
		{ShowActivity, "7", "Activity: timeline, workers and memory", ""},
		{ShowMachines, "8", "Machines: the cluster's workers", ""},
		{ShowLights, "9", "Lights: tune them beside the 3D view", ""},
		{ShowVerdict, "V", "Verdict: what blocks shipping, worst first", ""},
		{ShowCompare, "D", "Difference: compare with a pinned baseline", ""},
		{NextScreen, "]", "Next screen", ""},
		{PreviousScreen, "[", "Previous screen", ""},
		{NextPane, "tab", "Next pane", ""},
		{PreviousPane, "shift+tab", "Previous pane", ""},
		{Enlarge, "+", "Enlarge the pane, or restore it", ""},
		{Back, "esc", "Back out of a filter, a detail or a jump", ""},
		{NextChunk, "n", "Select the next chunk", ""},
		{PreviousChunk, "N", "Select the previous chunk", ""},
		{Before, "b", "Flip between before and after the last rebake", ""},
		{NextScenario, "E", "Next scenario, such as day or night", ""},
		{FadeOn, ")", "Fade a tenth towards the next scenario", ""},
		{FadeBack, "(", "Fade a tenth back", ""},
		{Brighter, ". >", "Raise the exposure by half a stop", ""},
		{Darker, ", <", "Lower the exposure by half a stop", ""},
		{Command, ":", "Find a command by name", ""},
		{Help, "?", "Help for this pane", "help"},
		{Suspend, "ctrl+z", "Suspend", ""},
		{Quit, "q ctrl+c", "Quit", "quit"},
	},
	Baking: {
		{Pause, "p", "Pause or resume", "pause"},
		{Cancel, "x", "Cancel the bake", ""},
		{Continue, "R", "Bake whatever is stale, after a cancel", ""},
		{Rebake, "r", "Rebake the selected chunk", "rebake"},
		{Prefer, "f", "Bake the selected chunk first", ""},
		{LiveOnly, "P", "Show live light only, or go on to final quality", "live only"},
		{Edit, "e", "Edit kiln.toml in $EDITOR", "edit"},
		{Report, "W", "Write the HTML report", "report"},
		{Undo, "u", "Undo the last change made here to kiln.toml", ""},
		{Redo, "U ctrl+r", "Redo it", ""},
	},
	List: {
		{Up, "up k", "Up", ""},
		{Down, "down j", "Down", ""},
		{FarUp, "pgup ctrl+u", "Up a screenful", ""},
		{FarDown, "pgdown ctrl+d", "Down a screenful", ""},
		{First, "g home", "First row", ""},
		{Last, "G end", "Last row", ""},
		{Filter, "/", "Filter the rows", "filter"},
	},
	Map: {
		{Up, "up k", "Select the chunk above", ""},
		{Down, "down j", "Select the chunk below", ""},
		{Left, "left h", "Select the chunk to the left", ""},
		{Right, "right l", "Select the chunk to the right", ""},
		{FarUp, "K shift+up", "Pan up", ""},
		{FarDown, "J shift+down", "Pan down", ""},
		{FarLeft, "H shift+left", "Pan left", ""},
		{FarRight, "L shift+right", "Pan right", ""},
		{NextMode, "m", "Next colouring: light, state or a figure", "colour"},
		{PreviousMode, "M", "Previous colouring", ""},
		{ZoomIn, "z", "Zoom in", "zoom"},
		{ZoomOut, "Z", "Zoom out", ""},
		{Fit, "0", "Fit the whole world", ""},
		{Open, "enter", "The chunk's figures", "details"},
		{Look, "v", "See the chunk in 3D", "3D"},
		{Texels, "t", "See the chunk's pages", ""},
	},
	View: {
		{Left, "left h", "Orbit left", "orbit"},
		{Right, "right l", "Orbit right", "orbit"},
		{Up, "up k", "Orbit up", "orbit"},
		{Down, "down j", "Orbit down", "orbit"},
		{Forward, "w", "Fly forward", "fly"},
		{StepLeft, "a", "Fly left", "fly"},
		{Backward, "s", "Fly back", "fly"},
		{StepRight, "d", "Fly right", "fly"},
		{FarUp, "K shift+up", "Fly up", ""},
		{FarDown, "J shift+down", "Fly down", ""},
		{FarLeft, "H shift+left", "Turn left on the spot", ""},
		{FarRight, "L shift+right", "Turn right on the spot", ""},
		{ZoomIn, "z", "Move closer", "zoom"},
		{ZoomOut, "Z", "Move away", "zoom"},
		{NextMode, "m", "Next mode: lit, light only, albedo and more", "mode"},
		{PreviousMode, "M", "Previous mode", ""},
		{Camera, "c", "Next camera from the scenes", "camera"},
		{Fit, "0", "Frame the whole world", ""},
		{Look, "v", "Frame the selected chunk", ""},
		{Texels, "t enter", "See the texel in the middle, or the one clicked", "texel"},
		{Why, "y", "Why is it this bright, in the middle or where clicked?", "why"},
		{Place, "o", "Put the test object in the middle, or where clicked", "object"},
		{Remove, "O", "Take the test object away", ""},
		{Carry, "g", "Carry the test object with the flying keys, or let go", ""},
		{Finish, "F", "Make the test object matt or glossy", ""},
		{Shading, "i", "Next shading model for real-time lights", ""},
		{PixelLights, "I", "Next count of per-pixel lights: 4, 2, 1, 0, 8", ""},
		{Shadows, "S", "Flip between baked and real-time shadows", ""},
		{Probes, "B", "Show or hide probes and their tetrahedra", ""},
	},
	Page: {
		{Left, "left h", "Move the cursor left", "move"},
		{Right, "right l", "Move the cursor right", "move"},
		{Up, "up k", "Move the cursor up", "move"},
		{Down, "down j", "Move the cursor down", "move"},
		{FarLeft, "H shift+left", "Far left", ""},
		{FarRight, "L shift+right", "Far right", ""},
		{FarUp, "K shift+up", "Far up", ""},
		{FarDown, "J shift+down", "Far down", ""},
		{ZoomIn, "z", "Zoom in", "zoom"},
		{ZoomOut, "Z", "Zoom out", "zoom"},
		{Fit, "0", "Fit the whole page", ""},
		{Coarser, "i", "Next mip level", "mip"},
		{Finer, "I", "Previous mip level", ""},
		{Outlines, "o", "Show or hide chart outlines", "outlines"},
		{NextMode, "m", "Show light or coverage", "coverage"},
		{NextMap, "c", "Next map: colour, direction, shadowmask and more", "map"},
		{PreviousMap, "C", "Previous map", ""},
		{NextPage, "space", "The chunk's next page", ""},
		{Look, "v", "See the chunk in 3D", "3D"},
	},
	Chunks: {
		{Sort, "s", "Sort by the next column", "sort"},
		{Reverse, "S", "Reverse the order", ""},
		{Failing, "!", "Show only chunks that fail a gate, or all", "failing"},
		{Open, "enter", "The chunk's figures", "details"},
		{Look, "v", "See the chunk in 3D", "3D"},
		{Texels, "t", "See the chunk's pages", "pages"},
	},
	Figures: {
		{Up, "up k", "Scroll up", "scroll"},
		{Down, "down j", "Scroll down", "scroll"},
		{Look, "v", "See the chunk in 3D", "3D"},
		{Texels, "t", "See the chunk's pages", "pages"},
	},
	Seams: {
		{Open, "enter", "Both sides close up, with the likely cause", "details"},
		{Look, "v", "See the seam in 3D", "3D"},
		{Texels, "t", "See the seam on its page", "page"},
		{Waive, "w", "Waive the seam in kiln.toml", "waive"},
	},
	Objects: {
		{Look, "v enter", "See the object in 3D", "3D"},
	},
	Lights: {
		{Left, "left h", "Dim by a third of a stop", "strength"},
		{Right, "right l", "Brighten by a third of a stop", "strength"},
		{FarLeft, "H shift+left", "Dim by a stop", ""},
		{FarRight, "L shift+right", "Brighten by a stop", ""},
		{Open, "enter =", "Type the strength", ""},
		{Warmer, "t", "Make the colour warmer", "warmth"},
		{Cooler, "T", "Make the colour cooler", "warmth"},
		{Colour, "C", "Type a colour or a temperature", ""},
		{Forward, "w", "Move the lamp away, or raise the sun", "move"},
		{StepLeft, "a", "Move the lamp left, or turn the sun or sky", "move"},
		{Backward, "s", "Move the lamp nearer, or lower the sun", "move"},
		{StepRight, "d", "Move the lamp right, or turn the sun or sky", "move"},
		{Raise, "K shift+up", "Move the lamp up", ""},
		{Lower, "J shift+down", "Move the lamp down", ""},
		{Mute, "m space", "Mute the light, or turn it on again", "mute"},
		{Solo, "o", "Solo the light, or end the solo", "solo"},
		{Why, "y", "Why is it this bright, at the cross?", "why"},
		{AddLamp, "A", "Add a lamp by the surface at the cross", "add"},
		{AddSun, "S", "Add a sun", ""},
		{Remove, "X", "Remove a light of kiln.toml", ""},
		{Look, "v", "Look at the lamp", "look"},
		{Camera, "c", "Next camera from the scenes", "camera"},
	},
	Settings: {
		{Left, "left h", "Forecast a lower value", "try"},
		{Right, "right l", "Forecast a higher value", "try"},
		{Open, "enter", "Accept the value, or type one to forecast", "accept"},
	},
	Shares: {
		{Open, "enter", "Tune this light", "tune"},
	},
	Queue: {
		{Look, "v enter", "See the failure in 3D", "3D"},
		{Waive, "w", "Waive the failing seam in kiln.toml", "waive"},
	},
	Compare: {
		{Pin, "B", "Pin this bake as the baseline", "pin"},
		{Left, "left h", "Wipe to show more of this bake", "wipe"},
		{Right, "right l", "Wipe to show more of the baseline", "wipe"},
		{NextMode, "m", "Show the difference as heat, or the wipe", "heat"},
		{Look, "v enter", "Frame the chosen chunk", "frame"},
		{Camera, "c", "Next camera from the scenes", "camera"},
	},
	Prompt: {
		{Open, "enter", "Accept", "accept"},
		{Back, "esc", "Cancel", "cancel"},
		{Up, "up", "Previous command", ""},
		{Down, "down", "Next command", ""},
		{Quit, "ctrl+c", "Quit", ""},
	},
}
