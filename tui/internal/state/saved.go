package state

import (
	"encoding/json"
	"slices"
	"strings"
)

// savedSteps is how many of a round's chunks are kept from one run to the next.
const savedSteps = 64

// History returns the rounds that are over and did something, as a file.
func (w *World) History() []byte {
	var kept []Round
	for _, r := range w.Rounds {
		if r.Outcome != "" && (len(r.Edits) > 0 || r.Chunks > 0 || r.Problem != "") {
			kept = append(kept, *r)
			kept[len(kept)-1].Steps = r.Steps[:min(len(r.Steps), savedSteps)]
		}
	}
	file, _ := json.Marshal(kept) // its numbers are finite
	return file
}

// Recall puts the rounds of an earlier run before this one's. A damaged file has none.
func (w *World) Recall(file []byte) {
	var earlier []*Round
	if json.Unmarshal(file, &earlier) != nil {
		return
	}
	earlier = slices.DeleteFunc(earlier, func(r *Round) bool {
		return r == nil || r.Outcome == "" || r.Severity > Failure || slices.Contains(r.Steps, nil)
	})
	w.Rounds = append(earlier[max(len(earlier)-keptRounds, 0):], w.Rounds...)
}

// foldOvertaken makes one round of a key that is held down: the newest takes in those before it that never finished,
// if it changes the same values further.
func (w *World) foldOvertaken() {
	for n := len(w.Rounds); n > 1 && w.Rounds[n-2].Outcome == "overtaken"; n-- {
		older, newer := w.Rounds[n-2], w.Rounds[n-1]
		// A save can be told twice, the second time as its round is ending. That round is then the one that ends.
		if older.planned && older.Chunks > 0 && newer.Chunks == 0 && len(newer.Edits) == 0 {
			older.Outcome, w.Rounds = "", w.Rounds[:n-1]
			return
		}
		if older.First || newer.First || older.planned && len(older.Edits) != len(newer.Edits) {
			return
		}
		edits := slices.Clone(newer.Edits)
		for i, edit := range older.Edits {
			start, middle, _ := strings.Cut(edit, " → ")
			from, end, changes := strings.Cut(edits[i], " → ")
			name, follows := strings.CutSuffix(from, " "+middle)
			if !changes || !follows || !strings.HasPrefix(start, name+" ") {
				return
			}
			edits[i] = start + " → " + end
		}
		newer.Edits = edits
		w.Rounds = slices.Delete(w.Rounds, n-2, n-1)
	}
}
