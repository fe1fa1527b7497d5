package remote

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/cursor"
)

// The most that one request of a Copy carries, unless a single element is larger.
const (
	partElements = 1000
	partBytes    = 1 << 20
)

// An element is a member, a field, a list's item or a piece of a string.
type element struct {
	name, value string // only a field has both
	score       float64
	deadline    time.Time // zero if there is none
}

func toElement(name string) element { return element{name: name} }

func namesOf(part []element) []string { return convert(part, func(e element) string { return e.name }) }

func bytesOf(part ...element) (n int) {
	for _, e := range part {
		n += len(e.name) + len(e.value)
	}
	return n
}

// A layout says how to take a type's values apart and put them together.
type layout struct {
	read   func(src keyspace.Store, key string, cursor uint64, count int) (page []element, next uint64, err error)
	add    func(dst keyspace.Store, key string, part []element) (longerBy int, err error)
	length func(s keyspace.Store, key string) (int, error)

	// These are nil if elements cannot expire.
	deadlines deadlinesFunc[keyspace.Store]
	expireAt  expireFunc[keyspace.Store]
}

type (
	deadlinesFunc[S any] func(src S, key string, names ...string) ([]keyspace.FieldDeadline, error)
	expireFunc[S any]    func(dst S, key string, deadline time.Time, names ...string) ([]keyspace.FieldOutcome, error)
)

var layouts = map[keyspace.Type]layout{
	keyspace.TypeString: {
		read: func(src keyspace.Store, key string, at uint64, _ int) ([]element, uint64, error) {
			piece, err := src.GetRange(key, int(at), int(at)+partBytes-1)
			return []element{toElement(piece)}, choose(len(piece) == partBytes, at+partBytes, 0), err
		},
		add: func(dst keyspace.Store, key string, part []element) (int, error) {
			_, err := dst.Append(key, strings.Join(namesOf(part), ""))
			return bytesOf(part...), err
		},
		length: keyspace.Store.StrLen,
	},
	keyspace.TypeList: {
		read: func(src keyspace.Store, key string, at uint64, count int) ([]element, uint64, error) {
			items, err := src.LRange(key, int(at), int(at)+count-1)
			return convert(items, toElement), choose(len(items) == count, at+uint64(count), 0), err
		},
		add: func(dst keyspace.Store, key string, part []element) (int, error) {
			_, err := dst.RPush(key, namesOf(part)...)
			return len(part), err
		},
		length: keyspace.Store.LLen,
	},
	keyspace.TypeSet: {
		read: scanning(keyspace.Store.SScan, toElement),
		add: func(dst keyspace.Store, key string, part []element) (int, error) {
			return dst.SAdd(key, namesOf(part)...)
		},
		length:    keyspace.Store.SCard,
		deadlines: memberDeadlines((*keyspace.DB).SExpireTime),
		expireAt:  expireMembers((*keyspace.DB).SExpireAt),
	},
	keyspace.TypeZSet: {
		read: scanning(keyspace.Store.ZScan, func(z keyspace.Z) element { return element{name: z.Member, score: z.Score} }),
		add: func(dst keyspace.Store, key string, part []element) (int, error) {
			return dst.ZAdd(key, convert(part, func(e element) keyspace.Z { return keyspace.Z{Member: e.name, Score: e.score} })...)
		},
		length:    keyspace.Store.ZCard,
		deadlines: memberDeadlines((*keyspace.DB).ZExpireTime),
		expireAt:  expireMembers((*keyspace.DB).ZExpireAt),
	},
	keyspace.TypeHash: {
		read: scanning(keyspace.Store.HScan, func(f keyspace.Field) element { return element{name: f.Name, value: f.Value} }),
		add: func(dst keyspace.Store, key string, part []element) (int, error) {
			return dst.HSet(key, convert(part, func(e element) keyspace.Field { return toField(e.name, e.value) })...)
		},
		length:    keyspace.Store.HLen,
		deadlines: keyspace.Store.HExpireTime,
		expireAt:  keyspace.Store.HExpireAt,
	},
}

var errMemberDeadlines = fmt.Errorf("%w: its members have deadlines, which a server cannot keep", errors.ErrUnsupported)

// memberDeadlines extends a DB's method to a server, where members have none.
func memberDeadlines(read deadlinesFunc[*keyspace.DB]) deadlinesFunc[keyspace.Store] {
	return func(src keyspace.Store, key string, names ...string) ([]keyspace.FieldDeadline, error) {
		if db, ok := src.(*keyspace.DB); ok {
			return read(db, key, names...)
		}
		return slices.Repeat([]keyspace.FieldDeadline{{State: keyspace.Persistent}}, len(names)), nil
	}
}

// expireMembers extends a DB's method to a server, which must refuse.
func expireMembers(expire expireFunc[*keyspace.DB]) expireFunc[keyspace.Store] {
	return func(dst keyspace.Store, key string, deadline time.Time, names ...string) ([]keyspace.FieldOutcome, error) {
		if db, ok := dst.(*keyspace.DB); ok {
			return expire(db, key, deadline, names...)
		}
		return nil, errMemberDeadlines
	}
}

// scanning makes a layout's read from a scan.
func scanning[E any](scan func(keyspace.Store, string, uint64, keyspace.ScanOptions) ([]E, uint64, error), from func(E) element) func(keyspace.Store, string, uint64, int) ([]element, uint64, error) {
	return func(src keyspace.Store, key string, cursor uint64, count int) ([]element, uint64, error) {
		page, next, err := scan(src, key, cursor, keyspace.ScanOptions{Count: count})
		return convert(page, from), next, err
	}
}

// elements yields the value at key. Nothing tells how large its elements are
// beforehand, so pages start short, and each is sized by the one before.
func (l layout) elements(src keyspace.Store, key string) iter.Seq2[element, error] {
	const firstPage, growth = 4, 16
	count := firstPage
	return cursor.Seq(func(at uint64) ([]element, uint64, error) {
		page, next, err := l.read(src, key, at, count)
		fit := partBytes / max(bytesOf(page...)/max(len(page), 1), 1)
		count = min(max(fit, 1), growth*count, partElements)
		if err == nil && l.deadlines != nil && len(page) > 0 {
			page, err = l.withDeadlines(src, key, page)
		}
		return page, next, err
	})
}

// withDeadlines fills in the deadlines of page, and drops what has gone meanwhile.
func (l layout) withDeadlines(src keyspace.Store, key string, page []element) ([]element, error) {
	deadlines, err := l.deadlines(src, key, namesOf(page)...)
	left := page[:0]
	for i, d := range deadlines {
		if d.State != keyspace.Missing {
			page[i].deadline = d.Deadline
			left = append(left, page[i])
		}
	}
	return left, err
}

// parts yields the value at key in parts that each fit one request.
func (l layout) parts(src keyspace.Store, key string) iter.Seq2[[]element, error] {
	return func(yield func([]element, error) bool) {
		var part []element
		bytes := 0
		for e, err := range l.elements(src, key) {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(part) == partElements || len(part) > 0 && bytes+bytesOf(e) > partBytes {
				if !yield(part, nil) {
					return
				}
				part, bytes = part[:0], 0
			}
			part, bytes = append(part, e), bytes+bytesOf(e)
		}
		if len(part) > 0 {
			yield(part, nil)
		}
	}
}
