package codec

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type leaf struct {
	Small uint8 // padding follows it
	Wide  float64
}

type tree struct {
	Name       string
	Yes        bool
	Points     [][3]float32
	None, Zero []int
	A, B       *leaf
	Count      *int
	Pair       [2]leaf
	Children   []*tree
	hidden     int
	Notes      map[string]any
}

var trees = New[tree]("codec.tree.Notes")

func sample() *tree {
	shared := &leaf{7, math.Copysign(0, -1)}
	return &tree{
		Name: "é\x00", Yes: true, Points: [][3]float32{{1, 2, 3}}, Zero: []int{}, A: shared, B: shared, Count: new(-3),
		Pair: [2]leaf{{1, 2}, {3, math.Inf(1)}}, Children: []*tree{nil, {A: shared}}, hidden: 5,
	}
}

func TestEveryBitComesBack(t *testing.T) {
	sent := sample()
	sent.Notes = map[string]any{"left": "out"}
	data, err := trees.Marshal(sent)
	if err != nil {
		t.Fatal(err)
	}
	got, err := trees.Unmarshal(data)
	if err != nil || !reflect.DeepEqual(got, sample()) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if got.A != got.B || got.A != got.Children[1].A || !math.Signbit(got.A.Wide) {
		t.Error("a shared pointer or the sign of zero was lost")
	}
	for cut := range data {
		if _, err := trees.Unmarshal(data[:cut]); err == nil {
			t.Errorf("the first %d of %d bytes were taken for all", cut, len(data))
		}
	}
}

func TestAFieldIsNeverDroppedInSilence(t *testing.T) {
	for want, codec := range map[string]*Codec[tree]{"codec.tree.Notes is a map": New[tree](), "no field codec.tree.Gone": New[tree]("codec.tree.Notes", "codec.tree.Gone")} {
		if _, err := codec.Marshal(sample()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if trees.Schema() == New[tree]("codec.tree.Notes", "codec.tree.hidden").Schema() {
		t.Error("the schema is the same with a field less")
	}
}

func TestHostileBytesAreRefused(t *testing.T) {
	type mixed struct {
		A *uint8
		B *string
	}
	if _, err := New[mixed]().Unmarshal([]byte{1, 9, 1}); err == nil {
		t.Error("a pointer to a byte was taken for one to a string")
	}
	type chain struct{ Next *chain }
	var long *chain
	for range 2 * maxDepth {
		long = &chain{long}
	}
	data, _ := New[chain]().Marshal(long)
	if _, err := New[chain]().Unmarshal(data); err == nil {
		t.Error("nesting is not bounded")
	}
	type wide struct {
		Yes bool
		Big [1 << 16]byte
	}
	data, _ = New[[]wide]("deep.wide.Big").Marshal(new(make([]wide, 100)))
	if _, err := New[[]wide]("deep.wide.Big").Unmarshal(data); err == nil {
		t.Error("memory is not bounded")
	}
}

func FuzzUnmarshal(f *testing.F) {
	data, _ := trees.Marshal(sample())
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := trees.Unmarshal(data); err == nil {
			again, _ := trees.Marshal(got)
			if _, err := trees.Unmarshal(again); err != nil {
				t.Fatalf("what was read does not come back: %v", err)
			}
		}
	})
}

func TestALongListWithPaddingComesBack(t *testing.T) {
	leaves, format := make([]leaf, 300_000), New[[]leaf]()
	for i := range leaves {
		leaves[i] = leaf{uint8(i), float64(i)}
	}
	data, _ := format.Marshal(&leaves)
	if back, err := format.Unmarshal(data); err != nil || !slices.Equal(*back, leaves) || len(data) != 3+9*len(leaves) {
		t.Errorf("it took %d bytes, and came back changed: %v", len(data), err)
	}
}
