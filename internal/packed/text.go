package packed

import (
	"encoding/binary"
	"strings"
)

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
	odd := int(payload[0] / hasOddDigit & 1)
	if payload[0]&hasStem == 0 {
		stem = nil
	}
	if len(s) != len(stem)+odd+2*(len(payload)-1) {
		return false
	}
	for i, end := len(payload)-1, len(s); i > 0; i, end = i-1, end-2 {
		if hexPairs[payload[i]] != uint16(s[end-2])|uint16(s[end-1])<<8 {
			return false
		}
	}
	return (odd == 0 || nibbles[s[len(stem)]] == payload[0]&15) && s[:len(stem)] == string(stem)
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
