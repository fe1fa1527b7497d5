package packed

import (
	"encoding/binary"
	"strings"
)

// The codes here work on eight characters at a time, as the bytes of a word.

const (
	hexDigits = "0123456789abcdef"
	notHex    = 0x10
	eachByte  = 0x0101_0101_0101_0101
	highBits  = 0x80 * eachByte
)

var nibbles = func() (table [256]byte) {
	for c := range table {
		table[c] = min(byte(strings.IndexByte(hexDigits, byte(c))), notHex)
	}
	return table
}()

// hexPairs has the two digits of each byte, the first in the low half.
var hexPairs = func() (table [256]uint16) {
	for b := range table {
		table[b] = uint16(hexDigits[b>>4]) | uint16(hexDigits[b&15])<<8
	}
	return table
}()

func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// between sets the high bit of each ASCII byte that is from low to high.
func between(word, low, high uint64) uint64 {
	return (word + (0x80-low)*eachByte) &^ (word + (0x7f-high)*eachByte)
}

func isHexWord(word uint64) bool {
	return (between(word, '0', '9')|between(word, 'a', 'f'))&^word&highBits == highBits
}

func isHex(s string) bool {
	if len(s) < 8 {
		var all byte
		for i := range len(s) {
			all |= nibbles[s[i]]
		}
		return all < notHex
	}
	for rest := s; len(rest) > 8; rest = rest[8:] {
		if !isHexWord(load64(rest)) {
			return false
		}
	}
	return isHexWord(load64(s[len(s)-8:]))
}

func packHex(payload []byte, s string) {
	for ; len(payload) >= 4; payload, s = payload[4:], s[8:] {
		word := load64(s)
		word = word&(0x0f*eachByte) + word>>6&eachByte*9
		word = (word<<4 | word>>8) & 0x00ff_00ff_00ff_00ff
		word = (word | word>>8) & 0x0000_ffff_0000_ffff
		binary.LittleEndian.PutUint32(payload, uint32(word|word>>16))
	}
	for i := range payload {
		payload[i] = nibbles[s[2*i]]<<4 | nibbles[s[2*i+1]]
	}
}

func hexWord(b []byte) uint64 {
	return uint64(hexPairs[b[3]])<<48 | uint64(hexPairs[b[2]])<<32 | uint64(hexPairs[b[1]])<<16 | uint64(hexPairs[b[0]])
}

func unpackHex(text, payload []byte) {
	for ; len(payload) >= 4; text, payload = text[8:], payload[4:] {
		binary.LittleEndian.PutUint64(text, hexWord(payload))
	}
	for i, b := range payload {
		binary.LittleEndian.PutUint16(text[2*i:], hexPairs[b])
	}
}

// unpackStemmed writes the text of a stemmed item, and returns its length.
func unpackStemmed(text, stem, payload []byte) (n int) {
	if payload[0]&hasStem != 0 {
		n = copy(text, stem)
	}
	if payload[0]&hasOddDigit != 0 {
		text[n] = hexDigits[payload[0]&15]
		n++
	}
	unpackHex(text[n:], payload[1:])
	return n + 2*(len(payload)-1)
}

// isStemmed reports whether s is the text of a stemmed item. It starts from the end, where names differ most.
func isStemmed(s string, stem, payload []byte) bool {
	odd := int(payload[0] / hasOddDigit & 1)
	if payload[0]&hasStem == 0 {
		stem = nil
	}
	if len(s) != len(stem)+odd+2*(len(payload)-1) {
		return false
	}
	i, end := len(payload), len(s)
	for ; i > 4; i, end = i-4, end-8 {
		if hexWord(payload[i-4:]) != load64(s[end-8:]) {
			return false
		}
	}
	for ; i > 1; i, end = i-1, end-2 {
		if hexPairs[payload[i-1]] != uint16(s[end-2])|uint16(s[end-1])<<8 {
			return false
		}
	}
	return (odd == 0 || nibbles[s[len(stem)]] == payload[0]&15) && s[:len(stem)] == string(stem)
}

// uuidGroups are the bytes between a UUID's dashes.
var uuidGroups = [...]int{4, 2, 2, 2, 6}

func isUUID(s string) bool { return len(s) == uuidLen && hasUUIDDigits(s) }

func hasUUIDDigits(s string) bool {
	return s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' &&
		isHex(s[:8]) && isHex(s[9:13]) && isHex(s[14:18]) && isHex(s[19:23]) && isHex(s[24:])
}

func packUUID(payload []byte, s string) {
	for _, group := range uuidGroups {
		packHex(payload[:group], s)
		payload, s = payload[group:], s[min(2*group+1, len(s)):]
	}
}

func unpackUUID(text, payload []byte) {
	text[8], text[13], text[18], text[23] = '-', '-', '-', '-'
	for _, group := range uuidGroups {
		unpackHex(text, payload[:group])
		payload, text = payload[group:], text[min(2*group+1, len(text)):]
	}
}

// isASCII reports whether s can be packed. Seven characters left over are padded
// with a zero, so s must not end in one.
func isASCII(s string) bool {
	all := load64(s[len(s)-8:])
	for rest := s; len(rest) > 8; rest = rest[8:] {
		all |= load64(rest)
	}
	return all&highBits == 0 && s[len(s)-1] != 0
}

// packASCII hides each eighth character in the high bits of the seven before it.
func packASCII(payload []byte, s string) {
	for ; len(s) >= 8; s, payload = s[8:], payload[7:] {
		word := load64(s)
		word = word&(1<<56-1) | word>>56*0x0000_0408_1020_4081<<7&(highBits>>8)
		binary.LittleEndian.PutUint32(payload[3:], uint32(word>>24))
		binary.LittleEndian.PutUint32(payload, uint32(word))
	}
	for i := range len(s) {
		payload[i] = s[i]
	}
}

// unpackASCII writes the text of a packed item, and returns its length.
func unpackASCII(text, payload []byte) (n int) {
	for ; len(payload) >= 7; payload, n = payload[7:], n+8 {
		word := uint64(binary.LittleEndian.Uint32(payload[3:]))<<24 | uint64(binary.LittleEndian.Uint32(payload))
		eighth := word & highBits >> 7 * 0x0102_0408_1020_4080 >> 56
		binary.LittleEndian.PutUint64(text[n:], word&^highBits|eighth<<56)
	}
	if len(payload) == 0 && text[n-1] == 0 {
		return n - 1
	}
	for i, c := range payload {
		text[n+i] = c
	}
	return n + len(payload)
}
