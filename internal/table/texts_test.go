package table_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/internal/table"
)

func randomValue(r *rand.Rand) table.Value {
	switch r.IntN(200) {
	case 0:
		return table.Value{Text: strings.Repeat("long", r.IntN(2000))}
	case 1, 2, 3:
		return table.Value{Text: strings.Repeat("x", 253+r.IntN(5))}
	case 4, 5, 6:
		return table.Value{}
	}
	if n := int64(r.Uint64()) >> r.IntN(64); r.IntN(2) == 0 {
		return table.Value{N: n, IsInt: true}
	}
	return table.Value{Text: fmt.Sprint("v", r.Uint64()>>r.IntN(64))}
}

func kept(v table.Value) table.Value {
	if v.Borrowed {
		return table.Value{Text: strings.Clone(v.Text)}
	}
	return v
}

func TestTextsMatchesSlice(t *testing.T) {
	type entry struct {
		name  string
		value table.Value
	}
	r := rand.New(rand.NewPCG(1, 2))
	var texts table.Texts
	var model, read, wanted []entry
	ids := map[string]int{}
	for _, size := range []int{9000, 2000, 5000, 0, 40} {
		for len(model) != size {
			name, v := fmt.Sprintf("%0*d", r.IntN(4)*30, r.IntN(9000)), randomValue(r)
			if id := r.IntN(max(len(model), 1)); len(model) > 0 && (r.IntN(4) == 0) == (len(model) < size) {
				read, wanted = append(read, entry{texts.Name(id), kept(texts.Value(id))}), append(wanted, model[id])
				texts.RemoveAt(id)
				last := model[len(model)-1]
				ids[last.name] = id
				delete(ids, model[id].name)
				model[id], model = last, model[:len(model)-1]
			} else if id, added := texts.Add(name, v); added {
				ids[name], model = len(model), append(model, entry{name, v})
			} else {
				read, wanted = append(read, entry{name, kept(texts.Value(id))}), append(wanted, model[id])
				texts.SetValue(id, v)
				model[ids[name]].value = v
			}
		}
		clone := texts.Clone()
		for _, texts := range []*table.Texts{&texts, &clone} {
			names, found := []string{"absent"}, make([]int, len(model)+1)
			for _, e := range model {
				names = append(names, e.name)
			}
			texts.FindEach(names, found)
			if err := texts.Check(); err != nil || texts.Len() != len(ids) || found[0] != -1 {
				t.Fatalf("%d entries, want %d; an absent one is at %d; %v", texts.Len(), len(ids), found[0], err)
			}
			seen := map[int]bool{}
			for cursor := uint64(0); ; {
				if cursor = texts.Scan(cursor, 50, func(id int) { seen[id] = true }); cursor == 0 {
					break
				}
			}
			for id, want := range model {
				if got := (entry{texts.Name(id), kept(texts.Value(id))}); got != want || found[id+1] != id || !seen[id] {
					t.Fatalf("entry %d is %v, found at %d, scanned %t; want %v", id, got, found[id+1], seen[id], want)
				}
			}
		}
	}
	for i, want := range wanted {
		if read[i] != want {
			t.Fatalf("a result changed from %v to %v", want, read[i])
		}
	}
}

func TestTextsMemoryFollowsItsContents(t *testing.T) {
	var texts table.Texts
	for i := range uint32(60000) {
		texts.Put(fmt.Sprintf("acct/%09x", i*2654435761))
		if n := texts.Len(); n > 5000 && texts.MemoryUsage() > 31*n+15*n/12 { // with the allowance for waste
			t.Fatalf("%d names of 14 bytes take %d", n, texts.MemoryUsage())
		}
	}
	for n := texts.Len(); n > 0; n-- {
		if texts.MemoryUsage() > 39*n+2500 {
			t.Fatalf("the %d names that are left take %d bytes", n, texts.MemoryUsage())
		}
		texts.RemoveAt(rand.IntN(n))
	}
}
