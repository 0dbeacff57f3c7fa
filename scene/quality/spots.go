package quality

// Spots is the result of the spot check, which compares the shipped pages with the true light at points that can
// be seen.
type Spots struct {
	Points int     `json:"points"`
	Wrong  int     `json:"wrong"`
	Faults []Fault `json:"faults,omitempty"` // those with the most points first
}

// MinPoints is the fewest points that a share is taken of, so that a few strays do not fail a small chunk.
const MinPoints = 1000

// Share returns how many of the points are wrong.
func (s Spots) Share() float64 { return float64(s.Wrong) / float64(max(s.Points, MinPoints)) }

// The kinds of fault.
const (
	Leak      ProblemKind = "leak"       // too bright
	BlackFace ProblemKind = "black-face" // too dark, and not only at a contact line
	Halo      ProblemKind = "halo"       // too dark beside something that stands on the surface or just over it
)

// Fault is the points of one object that are wrong in one way. Its place is among the thickest of them.
type Fault struct {
	Problem
	Points int `json:"points"`
}
