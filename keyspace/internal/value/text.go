package value

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/arena"
)

// textInlineMax is the length of the longest string that is stored with its key.
const textInlineMax = 1023

// SetText makes a zero Stored hold text, into which Inline points.
func (s *Stored) SetText(text string) {
	if len(text) <= textInlineMax {
		s.Form, s.Inline = TextForm, readOnly(text)
	} else {
		s.Form, s.Box = LongForm, &Text{text: strings.Clone(text)}
	}
}

// Text returns all of a string.
func (s *Stored) Text() string {
	if s.Lent {
		return arena.Text(s.Inline)
	}
	return StringOf(s).Text()
}

func readOnly(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// SetCounter makes a zero Stored hold n, in room.
func (s *Stored) SetCounter(room *[8]byte, n int64) {
	binary.LittleEndian.PutUint64(room[:], uint64(n))
	s.Form, s.Inline = CounterForm, room[:]
}

// Counter returns the integer of a CounterForm.
func (s *Stored) Counter() int64 { return int64(binary.LittleEndian.Uint64(s.Inline)) }

// Text is a long string that has not been edited.
type Text struct {
	Value // nil: its form is not Editable, so only the methods below are ever called
	text  string
}

// Form implements [Value].
func (*Text) Form() Form { return LongForm }

// Size implements [Value].
func (t *Text) Size() int { return 32 + TextSize(len(t.text)) }

// Clone implements [Value]. Nothing changes a Text, so it is its own clone.
func (t *Text) Clone() Value { return t }
