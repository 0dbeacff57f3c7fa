package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

	"kiln/config"
	"kiln/internal/base/ledger"
	"kiln/internal/base/plain"
)

const (
	objectsName = "objects.csv"
	// Excel reads UTF-8 only after one.
	byteOrderMark = "\ufeff"
)

// sheetHeads has the columns that each CSV file starts with.
var sheetHeads = map[string]string{
	"chunks.csv":   "chunk,state,failures,texels,disk",
	"failures.csv": "chunk,gate,value,limit,what,where,cause,remedy",
	"seams.csv":    "kind,chunk,object,file,other_chunk,other_object,other_file,x,y,z,raw,shipped,waiver,cause",
	objectsName:    "chunk,object,file,x,y,z,texels,mapped,buried,charts,density,noise",
	"problems.csv": "chunk,object,file,x,y,z,kind,detail",
}

// sheet is a CSV file as it is built.
type sheet [][]string

// add appends a row. Strings are written so that a spreadsheet keeps them as text.
func (s *sheet) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		switch v := cell.(type) {
		case string:
			row[i] = inert(v)
		case float64:
			row[i] = strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(v, 'f', 6, 64), "0"), ".")
		default:
			row[i] = fmt.Sprint(v)
		}
	}
	*s = append(*s, row)
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(text string) string {
	text = plain.Text(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

// file returns the sheet under its heads, and any more that it has.
func (s sheet) file(name string, more ...string) ledger.File {
	out := bytes.NewBufferString(byteOrderMark)
	head := append(strings.Split(sheetHeads[name], ","), more...)
	_ = csv.NewWriter(out).WriteAll(append(sheet{head}, s...)) // a buffer cannot fail
	return ledger.File{Name: name, Data: out.Bytes()}
}

func csvFiles(c *config.Config, now, old *bake, v *Verdict) []ledger.File {
	var failures, seams, objects, problems sheet
	for _, f := range v.All() {
		failures.add(f.Chunk, f.Gate, f.Value, f.Limit, f.What, f.Where(), f.Cause, f.Remedy)
	}
	for _, s := range v.Seams {
		a, b, p := s.Sides[0], s.Sides[1], s.Position
		seams.add(string(s.Kind), s.Chunk, a.Object.Name, a.Object.File, b.Chunk, b.Object.Name, b.Object.File,
			p[0], p[1], p[2], s.Raw, s.Shipped, s.Waiver, Diagnose(s.Seam, s.Measures).Cause)
	}
	for _, chunk := range measured(now.chunks) {
		for _, u := range chunk.Measures.Objects {
			objects.add(chunk.ID, u.Object.Name, u.Object.File, u.Position[0], u.Position[1], u.Position[2],
				u.Texels, u.Mapped, u.Buried, u.Charts, u.Density, u.Noise, u.Splits, u.Backs)
		}
		for _, p := range problemsOf(chunk.Measures) {
			problems.add(chunk.ID, p.Object.Name, p.Object.File, p.Position[0], p.Position[1], p.Position[2],
				string(p.Kind), p.Detail)
		}
	}
	return []ledger.File{
		chunkSheet(c, now, old), failures.file("failures.csv"), seams.file("seams.csv"),
		objects.file(objectsName, "splits", "backs"),
		problems.file("problems.csv"),
	}
}

func chunkSheet(c *config.Config, now, old *bake) ledger.File {
	var s sheet
	var head []string
	for _, x := range Measures {
		name := strings.TrimPrefix(x.Key, "min_")
		head = append(head, name)
		if old != nil {
			head = append(head, name+"_before")
		}
	}
	before := old.byID()
	for _, chunk := range measured(now.all) {
		m := chunk.In(now.scenario).Measures
		row := []any{chunk.ID, chunk.State, len(ReviewChunk(c, chunk)), m.Texels.Total(), m.Memory.Disk}
		for _, x := range Measures {
			row = append(row, x.Of(m))
			if was := before[chunk.ID]; was != nil {
				row = append(row, x.Of(was))
			} else if old != nil {
				row = append(row, "")
			}
		}
		s.add(row...)
	}
	return s.file("chunks.csv", head...)
}
