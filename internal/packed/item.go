package packed

import (
	"math"
	"math/bits"

	"github.com/cinnabar/cinnabar/internal/number"
)

// A tag is the size of an item's payload, above two bits for its kind.
type tag uint32

const (
	verbatim tag = iota // the text itself, or the bits of a float
	numeric             // an integer in up to 8 bytes, or a UUID in 16
	stemmed             // hex digits, after the page's stem or alone, or a float's thousandths
	ascii               // text with each 8 characters in 7 bytes
	kindBits = 2
)

const (
	maxShort = 64      // longer text is verbatim, which is quick to compare and compresses well
	maxDense = 4 << 10 // the same in a dense page
	maxStem  = 40
	uuidLen  = 36
	uuidSize = 16
)

func newTag(kind tag, size int) tag { return tag(size)<<kindBits | kind }

func (t tag) kind() tag { return t & (1<<kindBits - 1) }
func (t tag) size() int { return int(t >> kindBits) }

// textSize is a bound on the length of the item's text.
func (t tag) textSize(stemLen int) int {
	switch size := t.size(); t.kind() {
	case numeric:
		return size*5/2 + 2
	case stemmed:
		return stemLen + 2*size - 1
	case ascii:
		return size + size/7
	default:
		return size
	}
}

// An Item is something to put in a [Page]. With more than four fields, it would be copied through memory.
type Item struct {
	text   string
	n      int64 // of a stemmed text, the length of the stem that it starts with
	tag    tag
	isText bool // its tag depends on the page
}

// Text returns an item that is read back as exactly s.
func Text(s string) Item {
	if s != "" && s[0] <= '9' {
		return textOrInt(s)
	}
	return Item{text: s, isText: true}
}

func textOrInt(s string) Item {
	n, ok := number.ParseInt(s)
	return Item{text: s, n: n, tag: newTag(numeric, intSize(n)), isText: !ok}
}

// Int returns an item that is read back as n, or as its text.
func Int(n int64) Item { return Item{n: n, tag: newTag(numeric, intSize(n))} }

// Float returns an item that only [Cursor.Float] can read.
func Float(f float64) Item {
	exact := math.Float64bits(f)
	if math.Abs(f) < 1<<53 {
		if n := int64(f); math.Float64bits(float64(n)) == exact {
			return Int(n)
		}
		if n := int64(math.Round(f * 1000)); math.Float64bits(float64(n)/1000) == exact {
			return Item{n: n, tag: newTag(stemmed, intSize(n))}
		}
	}
	return Item{n: int64(exact), tag: newTag(verbatim, 8)}
}

// intSize returns the bytes that n takes in two's complement, which is none for 0.
func intSize(n int64) int { return (bits.Len64(uint64(n<<1^n>>63)) + 7) / 8 }

// encodeFor sets the item's tag for a page.
func (it *Item) encodeFor(p Page) {
	if it.isText {
		it.tag = it.textTag(p)
	}
}

func (it *Item) textTag(p Page) tag {
	s, stem := it.text, p.stem()
	if len(s) > p.longestCoded() || s == "" {
		return newTag(verbatim, len(s))
	}
	if it.n = 0; len(s) > len(stem) && s[:len(stem)] == string(stem) {
		it.n = int64(len(stem))
	}
	switch digits := s[it.n:]; {
	case isUUID(s):
		return newTag(numeric, uuidSize)
	case isHex(digits):
		return newTag(stemmed, len(digits)/2+1)
	case len(s) >= 8 && isASCII(s):
		return newTag(ascii, len(s)-len(s)/8)
	}
	return newTag(verbatim, len(s))
}

// stem returns what names like the item's are likely to start with: all but the
// hex digits at its end.
func (it *Item) stem() string {
	s, end := it.text, len(it.text)
	if !it.isText || end > maxShort || isUUID(s) {
		return ""
	}
	for end > 0 && nibbles[s[end-1]] != notHex {
		end--
	}
	if end == len(s) || end > maxStem {
		return ""
	}
	return s[:end]
}

// write fills payload, which has the size of the item's tag.
func (it *Item) write(payload []byte) {
	switch s := it.text; {
	case !it.isText:
		putLow(payload, uint64(it.n))
	case it.tag.kind() == stemmed:
		digits, head := s[it.n:], byte(0)
		if it.n > 0 {
			head = hasStem
		}
		if len(digits)%2 == 1 {
			digits, head = digits[1:], head|hasOddDigit|nibbles[digits[0]]
		}
		payload[0] = head
		packHex(payload[1:], digits)
	case it.tag.kind() == ascii:
		packASCII(payload, s)
	case it.tag.kind() == verbatim:
		copy(payload, s)
	default:
		packUUID(payload, s)
	}
}

// The first byte of a stemmed item has these flags, above the odd digit.
const (
	hasOddDigit = 0x10
	hasStem     = 0x20
)
