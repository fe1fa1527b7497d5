package main

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A reader reads the keys of one type.
type reader struct {
	length   func(*keyspace.Tx, string) (int, error)
	contents func(*keyspace.Tx, string) (any, error)
}

var readers = map[keyspace.Type]reader{
	keyspace.TypeString: {(*keyspace.Tx).StrLen, readString},
	keyspace.TypeList:   {(*keyspace.Tx).LLen, readList},
	keyspace.TypeHash:   {(*keyspace.Tx).HLen, readHash},
	keyspace.TypeSet:    {(*keyspace.Tx).SCard, readSet},
	keyspace.TypeZSet:   {(*keyspace.Tx).ZCard, readZSet},
	keyspace.TypeStream: {(*keyspace.Tx).XLen, readStream},
}

// text is a JSON string, or {"base64": ...} for bytes that a string would mangle.
type text string

func (t text) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(t)) {
		return json.Marshal(string(t))
	}
	return json.Marshal(map[string][]byte{"base64": []byte(t)})
}

// score is a JSON number, or "+Inf" or "-Inf".
type score float64

func (s score) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(s), 0) {
		return json.Marshal(strconv.FormatFloat(float64(s), 'g', -1, 64))
	}
	return json.Marshal(float64(s))
}

func timestamp(deadline time.Time) string {
	if deadline.IsZero() {
		return ""
	}
	return deadline.UTC().Format(time.RFC3339Nano)
}

// An element is a field of a hash, or a member of a set or sorted set.
type element struct {
	Name     text   `json:"name"`
	Value    *text  `json:"value,omitzero"`
	Score    *score `json:"score,omitzero"`
	Deadline string `json:"deadline,omitzero"`
}

func convert[From, To any](from []From, to func(From) To) []To {
	converted := make([]To, len(from))
	for i, v := range from {
		converted[i] = to(v)
	}
	return converted
}

func readString(tx *keyspace.Tx, key string) (any, error) {
	value, _, err := tx.Get(key)
	return text(value), err
}

func readList(tx *keyspace.Tx, key string) (any, error) {
	values, err := tx.LRange(key, 0, -1)
	return convert(values, func(v string) text { return text(v) }), err
}

func readHash(tx *keyspace.Tx, key string) (any, error) {
	stored, err := tx.HGetAll(key)
	slices.SortFunc(stored, func(a, b keyspace.Field) int { return cmp.Compare(a.Name, b.Name) })
	fields, err := withDeadlines(key, convert(stored, func(f keyspace.Field) string { return f.Name }), err, tx.HExpireTime)
	for i := range fields {
		fields[i].Value = new(text(stored[i].Value))
	}
	return fields, err
}

func readSet(tx *keyspace.Tx, key string) (any, error) {
	names, err := tx.SMembers(key)
	slices.Sort(names)
	return withDeadlines(key, names, err, tx.SExpireTime)
}

func readZSet(tx *keyspace.Tx, key string) (any, error) {
	scored, err := tx.ZRange(key, 0, -1)
	members, err := withDeadlines(key, convert(scored, func(z keyspace.Z) string { return z.Member }), err, tx.ZExpireTime)
	for i := range members {
		members[i].Score = new(score(scored[i].Score))
	}
	return members, err
}

// withDeadlines makes elements of names, unless reading those gave err.
func withDeadlines(key string, names []string, err error, expireTime func(string, ...string) ([]keyspace.FieldDeadline, error)) ([]element, error) {
	if err != nil {
		return nil, err
	}
	deadlines, err := expireTime(key, names...)
	elements := make([]element, len(deadlines))
	for i, d := range deadlines {
		elements[i] = element{Name: text(names[i]), Deadline: timestamp(d.Deadline)}
	}
	return elements, err
}

func readStream(tx *keyspace.Tx, key string) (any, error) {
	type entry struct {
		ID     string    `json:"id"`
		Fields []element `json:"fields"`
	}
	entries, err := tx.XRange(key, keyspace.StreamID{}, keyspace.MaxStreamID)
	return convert(entries, func(e keyspace.StreamEntry) entry { return entry{e.ID.String(), convert(e.Fields, field)} }), err
}

func field(f keyspace.Field) element { return element{Name: text(f.Name), Value: new(text(f.Value))} }
