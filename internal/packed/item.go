package packed

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"github.com/cinnabar/cinnabar/internal/number"
)

// A tag is the size of an item's payload, above two bits for its kind.
type tag uint32

const (
	verbatim tag = iota // the text itself, or the bits of a float
	numeric             // an integer in up to 8 bytes, or a UUID in 16
	stemmed             // the hex digits that follow the page's stem, or a float's thousandths
	ascii               // text with each 8 characters in 7 bytes
	kindBits = 2
)

const (
	maxCoded  = 64 // longer text is verbatim, which is quick to copy and compresses well
	maxStem   = 40
	uuidLen   = 36
	uuidSize  = 16
	asciiBits = 0x7f7f_7f7f_7f7f_7f7f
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

// An Item is something to put in a [Page].
type Item struct {
	text   string
	n      int64
	tag    tag
	isText bool // its tag depends on the page
}

// Text returns an item that is read back as exactly s.
func Text(s string) Item {
	if n, ok := number.ParseInt(s); ok {
		return Item{text: s, n: n, tag: newTag(numeric, intSize(n))}
	}
	return Item{text: s, isText: true}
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

// tagIn chooses the item's encoding in a page with the given stem.
func (it *Item) tagIn(stem string) tag {
	s := it.text
	switch {
	case !it.isText:
		return it.tag
	case len(s) > maxCoded:
	case isUUID(s):
		return newTag(numeric, uuidSize)
	case len(s) > len(stem) && strings.HasPrefix(s, stem) && isHex(s[len(stem):]):
		return newTag(stemmed, (len(s)-len(stem))/2+1)
	case len(s) >= 8 && isASCII(s):
		return newTag(ascii, len(s)-len(s)/8)
	}
	return newTag(verbatim, len(s))
}

// stem returns what names like the item's are likely to start with: all but the
// hex digits at its end.
func (it *Item) stem() string {
	s, end := it.text, len(it.text)
	if !it.isText || end > maxCoded || isUUID(s) {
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

// write fills payload, which has the size of t.
func (it *Item) write(payload []byte, t tag, stemLen int) {
	switch s := it.text; {
	case !it.isText:
		putLow(payload, uint64(it.n))
	case t.kind() == verbatim:
		copy(payload, s)
	case t.kind() == ascii:
		packASCII(payload, s)
	case t.kind() == numeric:
		for _, group := range uuidGroups {
			packHex(payload[:group], s)
			payload, s = payload[group:], s[min(2*group+1, len(s)):]
		}
	default:
		// The first byte holds the odd digit, if there is one.
		if s, payload[0] = s[stemLen:], notHex; len(s)%2 == 1 {
			s, payload[0] = s[1:], nibbles[s[0]]
		}
		packHex(payload[1:], s)
	}
}

const (
	hexDigits = "0123456789abcdef"
	notHex    = 0x10
)

var nibbles = func() (table [256]byte) {
	for c := range table {
		table[c] = min(byte(strings.IndexByte(hexDigits, byte(c))), notHex)
	}
	return table
}()

func isHex(s string) bool {
	var all byte
	for i := range len(s) {
		all |= nibbles[s[i]]
	}
	return all < notHex
}

func packHex(payload []byte, s string) {
	for i := range payload {
		payload[i] = nibbles[s[2*i]]<<4 | nibbles[s[2*i+1]]
	}
}

// hexPairs has the two digits of each byte, the first in the low half.
var hexPairs = func() (table [256]uint16) {
	for b := range table {
		table[b] = uint16(hexDigits[b>>4]) | uint16(hexDigits[b&15])<<8
	}
	return table
}()

func appendHex(dst, payload []byte) []byte {
	for _, b := range payload {
		dst = binary.LittleEndian.AppendUint16(dst, hexPairs[b])
	}
	return dst
}

// isStemmed reports whether s is the text of a stemmed item. It starts from the end, where names differ most.
func isStemmed(s string, stem, payload []byte) bool {
	odd := 1 - int(payload[0]/notHex)
	if len(s) != len(stem)+odd+2*(len(payload)-1) {
		return false
	}
	for i, end := len(payload)-1, len(s); i > 0; i, end = i-1, end-2 {
		if hexPairs[payload[i]] != uint16(s[end-2])|uint16(s[end-1])<<8 {
			return false
		}
	}
	return (odd == 0 || nibbles[s[len(stem)]] == payload[0]) && s[:len(stem)] == string(stem)
}

// uuidGroups are the bytes between a UUID's dashes.
var uuidGroups = [...]int{4, 2, 2, 2, 6}

func isUUID(s string) bool {
	return len(s) == uuidLen && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' &&
		isHex(s[:8]) && isHex(s[9:13]) && isHex(s[14:18]) && isHex(s[19:23]) && isHex(s[24:])
}

func appendUUID(dst, payload []byte) []byte {
	for i, group := range uuidGroups {
		if i > 0 {
			dst = append(dst, '-')
		}
		dst, payload = appendHex(dst, payload[:group]), payload[group:]
	}
	return dst
}

// isASCII reports whether s can be packed. Seven characters left over are padded
// with a zero, so s must not end in one.
func isASCII(s string) bool {
	all := load64(s[len(s)-8:])
	for rest := s; len(rest) > 8; rest = rest[8:] {
		all |= load64(rest)
	}
	return all&^asciiBits == 0 && s[len(s)-1] != 0
}

func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// packASCII hides each eighth character in the high bits of the seven before it.
func packASCII(payload []byte, s string) {
	for ; len(s) >= 8; s, payload = s[8:], payload[7:] {
		word := load64(s)
		word = word&(asciiBits>>8) | word>>56*0x0000_0408_1020_4081<<7&(^uint64(asciiBits)>>8)
		binary.LittleEndian.PutUint32(payload, uint32(word))
		binary.LittleEndian.PutUint32(payload[3:], uint32(word>>24))
	}
	copy(payload, s)
}

func appendASCII(dst, payload []byte) []byte {
	for ; len(payload) >= 7; payload = payload[7:] {
		word := uint64(binary.LittleEndian.Uint32(payload)) | uint64(binary.LittleEndian.Uint32(payload[3:]))<<24
		eighth := word &^ asciiBits >> 7 * 0x0102_0408_1020_4080 >> 56
		dst = binary.LittleEndian.AppendUint64(dst, word&asciiBits|eighth<<56)
	}
	if len(payload) == 0 && dst[len(dst)-1] == 0 {
		return dst[:len(dst)-1]
	}
	return append(dst, payload...)
}
