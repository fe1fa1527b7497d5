// Package snapshot reads and writes the format that docs/snapshots.md describes:
// a header, then a stream of effects cut into checksummed frames.
package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"
)

// The keyspace exports and documents these.
var (
	ErrForeign = errors.New("not a cinnabar snapshot")
	ErrVersion = errors.New("snapshot is from a later release")
	ErrCorrupt = errors.New("snapshot is corrupt")
)

const (
	magic    = "CINNABAR"
	version  = 2
	maxFrame = 64 << 10
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	order      = binary.LittleEndian
)

// writer cuts a stream into frames. After an error it writes nothing.
type writer struct {
	w     io.Writer
	frame []byte // room for the length, and the payload so far
	crc   uint32 // of every length and payload so far
	err   error
}

func (w *writer) flush() {
	order.PutUint32(w.frame, uint32(len(w.frame)-4))
	w.crc = crc32.Update(w.crc, castagnoli, w.frame)
	if w.err == nil {
		_, w.err = w.w.Write(order.AppendUint32(w.frame, w.crc))
	}
	w.frame = w.frame[:4]
}

func (w *writer) uint(n uint64) { w.write(binary.AppendUvarint(nil, n)) }

func (w *writer) write(p []byte) {
	if w.frame == nil { // not before the instant is marked, since w may be slow
		_, w.err = w.w.Write(order.AppendUint32([]byte(magic), version))
		w.frame = make([]byte, 4, 4+maxFrame+4)
	}
	for len(w.frame)+len(p) > 4+maxFrame {
		n := 4 + maxFrame - len(w.frame)
		w.frame, p = append(w.frame, p[:n]...), p[n:]
		w.flush()
	}
	w.frame = append(w.frame, p...)
}

// reader joins frames into a stream, and hands out nothing that it has not
// checked. After an error it reads zeros.
type reader struct {
	r       io.Reader
	buf     []byte
	rest    string // of the current frame
	version uint32
	crc     uint32
	err     error
}

func newReader(r io.Reader) (*reader, error) {
	header := make([]byte, len(magic)+4)
	n, err := io.ReadFull(r, header)
	if start := string(header[:min(n, len(magic))]); !strings.HasPrefix(magic, start) {
		return nil, fmt.Errorf("%w: it starts with %q", ErrForeign, start)
	}
	if err != nil {
		return nil, readError(err)
	}
	v := order.Uint32(header[len(magic):])
	switch {
	case v > version:
		return nil, fmt.Errorf("%w: its format is version %d, and this one reads up to %d", ErrVersion, v, version)
	case v == 0:
		return nil, fmt.Errorf("%w: its version is 0", ErrCorrupt)
	}
	return &reader{r: r, version: v, buf: make([]byte, 4+maxFrame+4)}, nil
}

func readError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it is truncated", ErrCorrupt)
	}
	return err
}

func (r *reader) fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.rest = err, ""
	}
}

func (r *reader) corrupt(cause string) { r.fail(fmt.Errorf("%w: %s", ErrCorrupt, cause)) }

func (r *reader) fill(p []byte) bool {
	if r.err == nil {
		_, err := io.ReadFull(r.r, p)
		r.err = readError(err)
	}
	return r.err == nil
}

// more makes sure that the current frame has a byte left.
func (r *reader) more() bool { return r.rest != "" || r.nextFrame() }

func (r *reader) nextFrame() bool {
	if !r.fill(r.buf[:4]) {
		return false
	}
	n := order.Uint32(r.buf)
	if n == 0 || n > maxFrame {
		r.corrupt("a frame has an impossible length")
		return false
	}
	if !r.fill(r.buf[4 : 4+n+4]) {
		return false
	}
	if r.crc = crc32.Update(r.crc, castagnoli, r.buf[:4+n]); r.crc != order.Uint32(r.buf[4+n:]) {
		r.corrupt("a checksum does not match")
		return false
	}
	r.rest = string(r.buf[4 : 4+n])
	return true
}

// ReadByte serves binary.ReadUvarint.
func (r *reader) ReadByte() (byte, error) {
	if !r.more() {
		return 0, r.err
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b, nil
}

func (r *reader) uint() uint64 {
	if rest := r.rest; rest != "" && rest[0] < 0x80 { // most take one byte
		r.rest = rest[1:]
		return uint64(rest[0])
	}
	n, err := binary.ReadUvarint(r)
	if err != nil {
		r.corrupt("a number is too long")
		return 0
	}
	return n
}

// string may return part of a frame, which the caller copies to keep it. Memory
// grows with the bytes that arrive, and not with the length that is claimed.
func (r *reader) string() string {
	n := r.uint()
	if n <= uint64(len(r.rest)) {
		s := r.rest[:n]
		r.rest = r.rest[n:]
		return s
	}
	if n > math.MaxInt {
		r.corrupt("a string is too long")
	}
	var parts []string
	for left := int(n); left > 0 && r.more(); {
		part := r.rest[:min(left, len(r.rest))]
		parts, left, r.rest = append(parts, part), left-len(part), r.rest[len(part):]
	}
	if r.err != nil {
		return ""
	}
	return strings.Join(parts, "")
}

// end checks that nothing follows.
func (r *reader) end() error {
	if r.err != nil {
		return r.err
	}
	n, err := io.ReadFull(r.r, r.buf[:1])
	if n > 0 || r.rest != "" {
		r.corrupt("there is data after its end")
	} else if !errors.Is(err, io.EOF) {
		r.fail(err)
	}
	return r.err
}
