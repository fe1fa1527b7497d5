package wal

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// A record is a checksum, a tag and a body. The tag is a varint: twice the
// body's length, plus one for a commit. No record has the tag zero.
const (
	checksumSize = 4
	maxHeader    = checksumSize + binary.MaxVarintLen64
	markHeader   = checksumSize + 1
	maxMarkBody  = len(identity{}) + binary.MaxVarintLen64
	maxMark      = markHeader + maxMarkBody
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// An identity is a directory's random name. Records depend on it, so a user's
// value cannot pass for one.
type identity [6]byte

// A header is what precedes a record's body, short of knowing its place.
type header struct {
	crc uint32
	tag uint64
}

func newHeader(body []byte, isCommit bool) header {
	tag := uint64(len(body)) << 1
	if isCommit {
		tag |= 1
	}
	return header{crc32.Update(uint32(tag), castagnoli, body), tag}
}

func (h header) isCommit() bool   { return h.tag&1 == 1 }
func (h header) bodySize() uint64 { return h.tag >> 1 }

// placed binds a checksum to a place, or frees it again.
func (id identity) placed(crc uint32, position uint64) uint32 {
	return crc ^ uint32(position) ^ binary.LittleEndian.Uint32(id[:])
}

func (id identity) appendHeader(b []byte, h header, position uint64) []byte {
	return binary.AppendUvarint(binary.LittleEndian.AppendUint32(b, id.placed(h.crc, position)), h.tag)
}

// parseHeader returns a size of zero if b starts with no header.
func (id identity) parseHeader(b []byte, position uint64) (h header, size int) {
	if len(b) <= checksumSize {
		return header{}, 0
	}
	tag, n := binary.Uvarint(b[checksumSize:])
	if tag == 0 {
		return header{}, 0
	}
	return header{id.placed(binary.LittleEndian.Uint32(b), position), tag}, checksumSize + n
}

func (h header) matches(body []byte) bool { return h == newHeader(body, h.isCommit()) }

// appendMark appends the body of a mark at position.
func (id identity) appendMark(b []byte, position, synced uint64) []byte {
	return binary.AppendUvarint(append(b, id[:]...), position-synced)
}

// parseMark returns the position up to which the mark that b starts with
// vouches, or zero if b starts with no mark.
func (id identity) parseMark(b []byte, position uint64) (synced uint64) {
	h, n := id.parseHeader(b, position)
	if n != markHeader || h.isCommit() || h.bodySize() > uint64(len(b)-n) {
		return 0
	}
	body := b[n:][:h.bodySize()]
	rest, ours := bytes.CutPrefix(body, id[:])
	lag, n := binary.Uvarint(rest)
	if !ours || n <= 0 || lag > position || !h.matches(body) {
		return 0
	}
	return position - lag
}
