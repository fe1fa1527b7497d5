package hll

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// decode is the format's definition, a register at a time.
func decode(v []byte) (ranks []byte) {
	body := v[headerLen:]
	if isDense(v) {
		ranks = make([]byte, registers)
		for bit := range registers * 6 {
			ranks[bit/6] |= body[bit/8] >> (bit % 8) & 1 << (bit % 6)
		}
		return ranks
	}
	for i := 0; i < len(body) && len(ranks) <= registers; i++ {
		n, rank := int(body[i]&0x3f)+1, byte(0)
		switch body[i] >> 6 {
		case 1:
			if i++; i == len(body) {
				return nil
			}
			n = (n-1)*256 + int(body[i]) + 1
		case 2, 3:
			n, rank = int(body[i]&3)+1, body[i]>>2&31+1
		}
		for range n {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

func add(v []byte, u Update, marks *Marks) (_ []byte, changed bool) {
	change, err := Add(v, u, marks, new(Room))
	if err != nil {
		panic(err)
	}
	return change.Apply(v), change.Cut > 0
}

func sketchOf(from, to int) []byte {
	v := []byte(Empty)
	for i := from; i < to; i++ {
		v, _ = add(v, Hash(strconv.Itoa(i)), new(Marks))
	}
	return v
}

func TestAddMatchesPlainRegisters(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 40 {
		v, model, marks := []byte(Empty), make([]byte, registers), new(Marks)
		spread := []int{12, 300, registers}[round%3] // close together, runs split and join
		for range []int{50, 2500}[round%2] {
			u := Update{(r.IntN(spread) + registers - 6) % registers, byte(1 + r.IntN(3))}
			if r.IntN(5000) == 0 {
				u.rank = maxRank
			}
			want := model[u.index] < u.rank
			unmarked, _ := add(slices.Clone(v), u, new(Marks))
			var changed bool
			if v, changed = add(v, u, marks); changed != want || !slices.Equal(v, unmarked) {
				t.Fatalf("round %d: %+v changes %t, want %t; or marks lead it astray", round, u, changed, want)
			}
			model[u.index] = max(model[u.index], u.rank)
		}
		if err := Check(v); err != nil || string(decode(v)) != string(model) {
			t.Fatalf("round %d: the registers differ, or %v", round, err)
		}
	}
}

func TestCountsAreClose(t *testing.T) {
	for _, n := range []int{0, 1, 10, 1000, 5000, 200_000} {
		got, err := Count(sketchOf(0, n))
		if math.Abs(float64(got)-float64(n)) > 3*0.0081*float64(n) || err != nil { // three standard errors
			t.Errorf("%d elements count as %d, %v", n, got, err)
		}
	}
}

func TestUnionIsTheSketchOfBoth(t *testing.T) {
	for _, c := range [][2]int{{0, 5}, {300, 700}, {1200, 2400}, {100, 9000}, {9000, 20000}} {
		var un Union
		a, whole := sketchOf(0, c[0]), sketchOf(0, c[1])
		if un.Add(a) != nil || un.Add(sketchOf(c[0]/2, c[1])) != nil {
			t.Fatal("a whole value is refused")
		}
		got, _ := un.Count()
		want, _ := Count(whole)
		if got != want || string(decode(un.Store(a))) != string(decode(whole)) {
			t.Errorf("%v: the union counts %d, want %d, or stores other registers", c, got, want)
		}
	}
}

func TestGroupsCompareEachRegister(t *testing.T) {
	const all = denseMask * lowBits
	for pair := range uint64(1 << (2 * denseBits)) {
		a, b := pair&denseMask, pair>>denseBits
		for shift := 0; shift < groupLen*denseBits; shift += denseBits {
			rest := uint64(all) &^ (denseMask << shift)
			for _, others := range [][2]uint64{{0, 0}, {rest, 0}, {0, rest}, {rest, rest}} {
				got, want := higherOf(a<<shift|others[0], b<<shift|others[1]), max(a, b)<<shift|others[0]|others[1]
				if got != want {
					t.Fatalf("%d and %d at bit %d give %o, want %o", a, b, shift, got, want)
				}
			}
			if got := hasTooHigh(a << shift); got != (a > maxRank) {
				t.Fatalf("a rank of %d at bit %d: hasTooHigh gives %t", a, shift, got)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, n := range []int{0, 3, 400, 3000} {
		f.Add(sketchOf(0, n), "x")
	}
	f.Add([]byte(Empty+"\x00"), "")
	f.Add([]byte(Empty[:len(Empty)-1]), "")
	f.Add(append(sketchOf(0, 3000)[:denseLen-1], 0xff), "")
	f.Fuzz(func(t *testing.T, v []byte, element string) {
		v = append([]byte(nil), v...)
		if change, err := Add(v, Hash(element), new(Marks), new(Room)); err == nil { // it need not notice damage, but must survive it
			change.Apply(slices.Clone(v))
		}
		if checkHeader(v) != nil {
			return
		}
		v[staleAt] |= stale
		model := decode(v)
		if err := Check(v); (err == nil) != (len(model) == registers) {
			t.Fatalf("Check gives %v for %d registers", err, len(model))
		} else if err != nil {
			if _, err := Count(v); err == nil {
				t.Fatal("Count takes what Check does not")
			}
			return
		}
		var un Union
		n, err := Count(v)
		if addErr := un.Add(v); (addErr == nil) != (err == nil) {
			t.Fatalf("Count gives %v, and a union %v", err, addErr)
		} else if same, _ := un.Count(); same != n || n < 0 {
			t.Fatalf("Count gives %d, and a union %d", n, same)
		}
		u := Hash(element)
		model[u.index] = max(model[u.index], u.rank)
		if v, _ = add(v, u, new(Marks)); Check(v) != nil || string(decode(v)) != string(model) {
			t.Fatalf("adding %+v damages the value", u)
		}
	})
}
