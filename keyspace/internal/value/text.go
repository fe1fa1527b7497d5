package value

import (
	"encoding/binary"
	"strings"
	"unsafe"
)

// textInlineMax is the length of the longest string that is stored with its key.
const textInlineMax = 1023

// StoreText returns text as a key holds it. Inline points into text.
func StoreText(text string) Stored {
	if len(text) <= textInlineMax {
		return Stored{Form: TextForm, Inline: readOnly(text)}
	}
	return Stored{Form: LongForm, Box: &Text{text: strings.Clone(text)}}
}

func readOnly(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// StoreCounter returns n as a key holds it, in room.
func StoreCounter(room *[8]byte, n int64) Stored {
	binary.LittleEndian.PutUint64(room[:], uint64(n))
	return Stored{Form: CounterForm, Inline: room[:]}
}

// Counter returns the integer of a CounterForm.
func (s Stored) Counter() int64 { return int64(binary.LittleEndian.Uint64(s.Inline)) }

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
