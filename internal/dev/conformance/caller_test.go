package conformance

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
)

// kinds start the names of the keys that fill writes.
var kinds = []string{"text", "bits", "hash", "list", "set", "zset", "geo"}

// fill gives key a value of the kind that starts its name, with n elements.
// They are named like the keys of that kind, so a caller's strings find both.
func fill(t *testing.T, s keyspace.Store, key string, n int) {
	t.Helper()
	kind := strings.TrimRight(key, "0123456789")
	_, err := s.Del(key)
	for i := 0; i < n && err == nil; i++ {
		name := kind + strconv.Itoa(i)
		switch kind {
		case "text":
			err = s.Set(key, []string{key, "7", strings.Repeat(key, n)}[n%3], 0)
			i = n
		case "bits":
			_, err = s.SetBit(key, uint32(i*(n%7*50+1)), true)
		case "hash":
			_, err = s.HSet(key, keyspace.Field{Name: name, Value: strconv.Itoa(i)})
		case "list":
			_, err = s.RPush(key, kind+strconv.Itoa(i%5))
		case "set":
			_, err = s.SAdd(key, name, strconv.Itoa(i))
		case "zset":
			_, err = s.ZAdd(key, keyspace.Z{Member: name, Score: float64(i % 9)})
		case "geo":
			_, err = s.GeoAdd(key, keyspace.Place{Member: name, Point: geo.Point{Lng: float64(i % 9), Lat: float64(i % 7)}})
		default:
			err = fillers[kind](s, key, i)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

// dump describes every key of s: its deadline, and its elements as both walks
// and look-ups find them.
func dump(t *testing.T, s keyspace.Store) string {
	t.Helper()
	var out []byte
	keys, err := s.Keys("*")
	slices.Sort(keys)
	for _, key := range keys {
		kind, _ := s.Type(key)
		deadline, _, _ := s.ExpireTime(key)
		out = fmt.Appendf(out, "%q %v %d ", key, kind, deadline.UnixMilli())
		switch kind {
		case keyspace.TypeString: // a sparse one may be 512 MiB long
			n, _ := s.StrLen(key)
			ones, _ := s.BitCount(key)
			head, _ := s.GetRange(key, 0, 1<<17)
			out = fmt.Appendf(out, "%d %d %s", n, ones, head)
		case keyspace.TypeHash:
			names, _ := s.HKeys(key)
			slices.Sort(names)
			values, _ := s.HMGet(key, names...)
			deadlines, _ := s.HExpireTime(key, names...)
			n, _ := s.HLen(key)
			out = strconv.AppendInt(out, int64(n), 10)
			for i, name := range names {
				out = fmt.Appendf(out, " %s=%s@%d", name, values[i].Value, deadlines[i].Deadline.UnixMilli())
			}
		case keyspace.TypeList:
			values, _ := s.LRange(key, 0, -1)
			out = append(out, strings.Join(values, ",")...)
		case keyspace.TypeSet:
			members, _ := s.SMembers(key)
			slices.Sort(members)
			found, _ := s.SMIsMember(key, members...)
			out = fmt.Append(out, slices.Index(found, false), strings.Join(members, ","))
			deadlines, _ := s.(timedMembers).SExpireTime(key, members...)
			out = appendDeadlines(out, deadlines)
		case keyspace.TypeZSet:
			members, _ := s.ZRange(key, 0, -1)
			for _, z := range members {
				rank, _, _ := s.ZRank(key, z.Member)
				out = strconv.AppendFloat(append(out, " "+strconv.Itoa(rank)+":"+z.Member+"="...), z.Score, 'g', -1, 64)
				deadlines, _ := s.(timedMembers).ZExpireTime(key, z.Member)
				out = appendDeadlines(out, deadlines)
			}
		default:
			for _, line := range contents[kind](s, key) {
				out = append(out, show(do(s, line...))...)
			}
		}
		out = append(out, '\n')
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// timedMembers is what a DB and a Tx have beyond a Store.
type timedMembers interface {
	SExpireTime(key string, members ...string) ([]keyspace.FieldDeadline, error)
	ZExpireTime(key string, members ...string) ([]keyspace.FieldDeadline, error)
}

func appendDeadlines(out []byte, deadlines []keyspace.FieldDeadline) []byte {
	for i, d := range deadlines {
		if !d.Deadline.IsZero() {
			out = fmt.Appendf(out, " %d@%d", i, d.Deadline.UnixMilli())
		}
	}
	return out
}

// difference returns the first line in which two dumps differ.
func difference(got, want string) string {
	a, b := strings.Split(got+"\nend", "\n"), strings.Split(want+"\nend", "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return fmt.Sprintf("\n got %.600q\nwant %.600q", a[i], b[i])
		}
	}
	return ""
}

// A caller calls any method with random arguments, so that a test built on it
// takes in new methods by itself.
type caller struct {
	*rand.Rand
	t       *testing.T
	extreme bool   // whether arguments are often the worst of their type
	kind    string // of the keys that most strings name
	last    string // the latest method
	args    []reflect.Value
}

func newCaller(t *testing.T, extreme bool) *caller {
	return &caller{Rand: rand.New(rand.NewPCG(*seed, 0)), t: t, extreme: extreme, kind: kinds[0]}
}

func methodsOf[T any]() (names []string) {
	for method := range reflect.TypeFor[T]().Methods() {
		if method.IsExported() {
			names = append(names, method.Name)
		}
	}
	return names
}

// String describes the latest call.
func (c *caller) String() string {
	return fmt.Sprintf("%s%.100q", c.last, each(c.args, func(v reflect.Value) reply { return fmt.Sprintf("%+v", v) }))
}

// call returns the method's error.
func (c *caller) call(receiver any, name string) error {
	method := reflect.ValueOf(receiver).MethodByName(name)
	c.choose(name, method.Type())
	_, err := c.repeat(method)
	return err
}

func (c *caller) choose(name string, signature reflect.Type) {
	c.last, c.args, c.kind = name, nil, pick(c, kinds...)
	for in := range signature.Ins() {
		c.args = append(c.args, c.arg(in))
	}
}

// repeat calls f with the latest arguments, and runs an iterator to its end.
func (c *caller) repeat(f reflect.Value) (results []any, err error) {
	defer func() {
		if p := recover(); p != nil {
			c.t.Errorf("%v panics", c)
			panic(p)
		}
	}()
	call := f.Call
	if f.Type().IsVariadic() {
		call = f.CallSlice
	}
	for _, result := range call(c.args) {
		if result.Kind() == reflect.Func {
			for _, e := range result.Seq2() {
				err, _ = e.Interface().(error)
			}
		} else if e, ok := result.Interface().(error); ok {
			err = e
		} else {
			results = append(results, result.Interface())
		}
	}
	return results, err
}

// either returns an extreme value one time in two, if the caller uses them.
func either[T any](c *caller, usual T, extremes ...T) T {
	if c.extreme && c.IntN(2) == 0 {
		return pick(c, extremes...)
	}
	return usual
}

func (c *caller) arg(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	if invent := arguments[t]; invent != nil {
		v.Set(reflect.ValueOf(invent(c)))
		return v
	}
	switch p := v.Addr().Interface().(type) {
	case *time.Duration:
		*p = either(c, pick(c, 0, msec, 2*msec, 5*msec, 9*msec, time.Hour), -1, 1, math.MinInt64, math.MaxInt64)
	case *time.Time:
		*p = either(c, time.Now().Add(time.Duration(c.IntN(12)-2)*msec),
			time.Time{}, time.Unix(math.MaxInt64, 0), time.Unix(math.MinInt64, 0), time.Unix(1<<60, 0), time.UnixMilli(math.MaxInt64-1), time.Unix(0, 0))
	case *geo.Distance:
		*p = geo.Distance(c.float()) * 100 * geo.Kilometer
	case *geo.Shape:
		shape := c.arg(pick(c, reflect.TypeFor[geo.Circle](), reflect.TypeFor[geo.Box](), reflect.TypeFor[geo.Polygon]()))
		*p = either[geo.Shape](c, shape.Interface().(geo.Shape), shape.Interface().(geo.Shape), nil, (*geo.Circle)(nil), &geo.Box{})
	case *context.Context:
		ctx, cancel := context.WithTimeout(context.Background(), pick(c, 0, msec, msec))
		c.t.Cleanup(cancel)
		*p = either(c, ctx, ctx, nil)
	case *io.Writer:
		*p = either(c, io.Discard, nil)
	case *io.Reader:
		*p = either[io.Reader](c, strings.NewReader(c.text()), nil)
	case *func(*keyspace.Tx) error:
		*p = either(c, func(*keyspace.Tx) error { return nil }, nil)
	case *func(string, keyspace.Reason):
	default:
		c.setByKind(v)
	}
	return v
}

func (c *caller) setByKind(v reflect.Value) {
	switch t := v.Type(); t.Kind() {
	case reflect.Bool:
		v.SetBool(c.IntN(2) == 0)
	case reflect.String:
		v.SetString(c.text())
	case reflect.Int, reflect.Int64:
		lowest := int64(-1) << (t.Bits() - 1)
		v.SetInt(either(c, pick(c, c.Int64N(6)-1, c.Int64N(6)-1, c.Int64N(64), c.Int64N(4000)-2000),
			lowest, lowest+1, ^lowest, ^lowest-1, -2_000_000_000, 2_000_000_000, 1<<29-1, 1<<29, -1, 0))
	case reflect.Uint8: // an enumeration
		v.SetUint(either(c, c.Uint64N(pick[uint64](c, 2, 2, 3, 8)), 0, 1, 8, 255))
	case reflect.Uint32, reflect.Uint64:
		v.SetUint(either(c, c.Uint64N(pick[uint64](c, 1, 64, 1<<18)), math.MaxUint64, math.MaxUint64-7, 1<<(t.Bits()-1), c.Uint64()))
	case reflect.Float64:
		v.SetFloat(c.float())
	case reflect.Pointer:
		v.Set(c.arg(t.Elem()).Addr())
	case reflect.Slice:
		for range either(c, pick(c, 1, 1, 2, 2, 3, 3, 40), 0, 1, 2) {
			v.Set(reflect.Append(v, c.arg(t.Elem())))
		}
	case reflect.Struct:
		// Options conflict, so most stay unset.
		for _, field := range v.Fields() {
			if field.CanSet() && (!strings.Contains(t.Name(), "Options") || c.IntN(4) == 0) {
				field.Set(c.arg(field.Type()))
			}
		}
	default:
		c.t.Fatalf("%s takes a %v, which the caller cannot make", c.last, t)
	}
}

func (c *caller) float() float64 {
	return either(c, float64(c.IntN(20))/2, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64,
		math.SmallestNonzeroFloat64, math.Copysign(0, -1), 180, -180, 85.05112878, -90)
}

func (c *caller) text() string {
	switch n := c.IntN(20); n {
	case 0:
		return pick(c, kinds...) + strconv.Itoa(c.IntN(3))
	case 1:
		return pick(c, "", "*", `[\`, "\xff\x00", "9223372036854775807", strings.Repeat("long", 200))
	case 2, 3, 4:
		return c.kind + strconv.Itoa(c.IntN(pick(c, 5, 60)))
	}
	return c.kind + strconv.Itoa(c.IntN(3))
}
