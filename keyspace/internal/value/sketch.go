package value

import (
	"slices"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/keyspace/internal/hll"
)

// Sketch is a string that was last written as a HyperLogLog. It is edited in
// place, and remembers its count without changing its bytes.
type Sketch struct {
	untimed
	bytes []byte
	marks hll.Marks
	// counted is the count plus one, or 0 if it is not known. Readers set it.
	counted atomic.Int64
}

// SketchOf returns a Sketch that takes over bytes.
func SketchOf(bytes []byte) *Sketch { return &Sketch{bytes: bytes} }

// Form implements [Value].
func (*Sketch) Form() Form { return SketchForm }

// Empty implements [Value]: an empty string keeps its key.
func (*Sketch) Empty() bool { return false }

// Size implements [Value].
func (s *Sketch) Size() int { return 64 + TextSize(cap(s.bytes)) }

// Clone implements [Value].
func (s *Sketch) Clone() Value { return SketchOf(slices.Clone(s.bytes)) }

// Inline implements [Value].
func (s *Sketch) Inline() ([]byte, bool) { return s.bytes, len(s.bytes) <= hll.Short }

// Load implements [Value].
func (s *Sketch) Load(data []byte) { s.overwrite(hll.Splice{Cut: len(s.bytes), With: data}) }

// Freeze implements [Value].
func (s *Sketch) Freeze() Value { return s.Clone() }

// Encode implements [Value].
func (s *Sketch) Encode(_ uint64, emit func(Effect)) (next uint64) {
	emit(Effect{Verb: Splice, Text: arena.Text(s.bytes)})
	return 0
}

// Apply implements [Value].
func (s *Sketch) Apply(e Effect) error {
	if e.Verb != Splice || e.N < 0 || e.M < 0 || e.N > int64(len(s.bytes))-e.M || len(s.bytes)-int(e.M)+len(e.Text) > hll.MaxLen {
		return ErrBadEffect
	}
	s.overwrite(hll.Splice{At: int(e.N), Cut: int(e.M), With: readOnly(e.Text)})
	return nil
}

// overwrite makes a change that did not come from [hll.Add].
func (s *Sketch) overwrite(change hll.Splice) {
	s.marks = hll.Marks{}
	s.splice(nil, change)
}

func (s *Sketch) splice(j *Journal, change hll.Splice) {
	if j.Undoing() {
		j.Undo(Effect{Verb: Splice, Text: string(s.bytes[change.At:][:change.Cut]), N: int64(change.At), M: int64(len(change.With))})
	}
	j.Note(Effect{Verb: Splice, Text: arena.Text(change.With), N: int64(change.At), M: int64(change.Cut)})
	if s.bytes = change.Apply(s.bytes); s.counted.Load() != 0 {
		s.counted.Store(0)
	}
}

// Start makes a new Sketch the HyperLogLog that has seen nothing.
func (s *Sketch) Start(j *Journal) { s.splice(j, hll.Splice{With: readOnly(hll.Empty)}) }

// Add reports whether element changed s.
func (s *Sketch) Add(j *Journal, element string) (changed bool, err error) {
	var room hll.Room
	change, err := hll.Add(s.bytes, hll.Hash(element), &s.marks, &room)
	if change.Cut == 0 {
		return false, err
	}
	s.splice(j, change)
	if change = hll.Outdate(s.bytes, &room); change.Cut > 0 {
		s.splice(j, change)
	}
	return true, nil
}

// SketchBytes returns enough of a string to read it as a HyperLogLog, or to find
// that it is none. They hold while its key is locked, and must not be changed.
func SketchBytes(s *Stored) []byte {
	text := StringOf(s)
	if text.bits != nil {
		return readOnly(text.Slice(0, min(text.Len(), hll.MaxLen+1)))
	}
	return readOnly(text.text)
}

// CountSketch is [hll.Count] on a string.
func CountSketch(s *Stored) (int64, error) {
	sketch, remembers := s.Box.(*Sketch)
	if !remembers {
		return hll.Count(SketchBytes(s))
	}
	if counted := sketch.counted.Load(); counted != 0 {
		return counted - 1, nil
	}
	n, err := hll.Count(sketch.bytes)
	if err == nil {
		sketch.counted.Store(n + 1)
	}
	return n, err
}
