package main

import (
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

func convert[From, To any](from []From, to func(int, From) To) []To {
	converted := make([]To, len(from))
	for i, v := range from {
		converted[i] = to(i, v)
	}
	return converted
}

func readString(tx *keyspace.Tx, key string) (any, error) {
	value, _, err := tx.Get(key)
	return text(value), err
}

func readList(tx *keyspace.Tx, key string) (any, error) {
	values, err := tx.LRange(key, 0, -1)
	return convert(values, func(_ int, v string) text { return text(v) }), err
}

func readHash(tx *keyspace.Tx, key string) (any, error) {
	names, err := tx.HKeys(key)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	deadlines, err := tx.HExpireTime(key, names...)
	if err != nil {
		return nil, err
	}
	fields := make([]element, len(names))
	for i, name := range names {
		value, _, err := tx.HGet(key, name)
		if err != nil {
			return nil, err
		}
		fields[i] = element{Name: text(name), Value: new(text(value)), Deadline: timestamp(deadlines[i].Deadline)}
	}
	return fields, nil
}

func readSet(tx *keyspace.Tx, key string) (any, error) {
	members, err := tx.SMembers(key)
	slices.Sort(members)
	return convert(members, func(_ int, m string) element { return element{Name: text(m)} }), err
}

func readZSet(tx *keyspace.Tx, key string) (any, error) {
	members, err := tx.ZRange(key, 0, -1)
	return convert(members, func(_ int, z keyspace.Z) element { return element{Name: text(z.Member), Score: new(score(z.Score))} }), err
}
