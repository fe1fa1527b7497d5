package wal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

const readSize = 256 << 10

// A stream reads the log from a position to the first gap between segments.
type stream struct {
	dir      directory
	segments []extent // those not yet read to their end
	file     vfs.File // of segments[0], or nil
	at, end  uint64
}

func (d directory) stream(segments []extent, from uint64) *stream {
	for len(segments) > 0 && segments[0].end() <= from {
		segments = segments[1:]
	}
	s := &stream{dir: d, segments: segments, at: from, end: from}
	for _, segment := range segments {
		if segment.start > s.end {
			break
		}
		s.end = segment.end()
	}
	return s
}

// buffered must be called before anything is read.
func (s *stream) buffered() *bufio.Reader {
	return bufio.NewReaderSize(s, int(min(readSize, s.end-s.at))+2*maxMark)
}

func (s *stream) Read(b []byte) (n int, err error) {
	if s.at == s.end {
		return 0, io.EOF
	}
	for s.at == s.segments[0].end() {
		s.close()
		s.segments = s.segments[1:]
	}
	segment := s.segments[0]
	if s.file == nil {
		if s.file, err = s.dir.fs.Open(s.dir.pathOf(segmentKind, segment.start)); err != nil {
			return 0, err
		}
	}
	b = b[:min(uint64(len(b)), segment.end()-s.at)]
	n, err = s.file.ReadAt(b, int64(s.at-segment.start))
	s.at += uint64(n)
	if n == len(b) {
		return n, nil
	}
	if errors.Is(err, io.EOF) { // the file has shrunk
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (s *stream) close() {
	if s.file != nil {
		_ = s.file.Close() // it was only read
		s.file = nil
	}
}

// A recordReader reads records until one is unreadable.
type recordReader struct {
	id      identity
	in      *bufio.Reader
	at, end uint64
	large   []byte // for a record that in cannot hold
}

// next returns a whole record and its body, valid until the next call, or nil.
func (r *recordReader) next() (h header, record, body []byte, err error) {
	left := r.end - r.at
	start, err := r.in.Peek(int(min(left, maxHeader)))
	if err != nil {
		return h, nil, nil, err
	}
	h, n := r.id.parseHeader(start, r.at)
	if n == 0 || h.bodySize() > min(left, math.MaxInt)-uint64(n) {
		return h, nil, nil, nil
	}
	if size := n + int(h.bodySize()); size > r.in.Size() {
		r.large = slices.Grow(r.large[:0], size)
		record = r.large[:size]
		_, err = io.ReadFull(r.in, record)
	} else if record, err = r.in.Peek(size); err == nil {
		_, err = r.in.Discard(size)
	}
	if err != nil || !h.matches(record[n:]) {
		return h, nil, nil, err
	}
	r.at += uint64(len(record))
	return h, record, record[n:], nil
}

// vouchedAfter returns the furthest position that any mark at or after from
// vouches for. It finds marks by the identity in them, since nothing says where
// records start beyond an unreadable one.
func (d directory) vouchedAfter(segments []extent, from uint64) (vouched uint64, err error) {
	for i, segment := range segments {
		if segment.end() <= from {
			continue
		}
		s := d.stream(segments[i:], max(from, segment.start))
		synced, err := d.id.searchMarks(s)
		s.close()
		if err != nil {
			return 0, err
		}
		vouched, from = max(vouched, synced), s.end
	}
	return vouched, nil
}

func (id identity) searchMarks(s *stream) (vouched uint64, err error) {
	for at, in := s.at, s.buffered(); ; {
		window, err := in.Peek(int(min(s.end-at, uint64(in.Size()))))
		if err != nil {
			return 0, err
		}
		for i := 0; i+markHeader < len(window); i++ {
			skip := bytes.Index(window[i+markHeader:], id[:])
			if skip < 0 {
				break
			}
			i += skip
			vouched = max(vouched, id.parseMark(window[i:], at+uint64(i)))
		}
		if at+uint64(len(window)) == s.end {
			return vouched, nil
		}
		n, _ := in.Discard(len(window) - maxMark) // windows overlap, so that one has each mark whole
		at += uint64(n)
	}
}
