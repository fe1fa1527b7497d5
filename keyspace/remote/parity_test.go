package remote_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
)

var (
	paritySeed   = flag.Uint64("parity.seed", 1, "seed of TestEveryMethodMatchesADB")
	parityRounds = flag.Int("parity.rounds", 10, "its calls of each method")
)

var sentinels = []error{
	keyspace.ErrWrongType, keyspace.ErrNotInteger, keyspace.ErrNotFloat, keyspace.ErrOverflow, keyspace.ErrNoSuchKey,
	keyspace.ErrNoSuchMember, keyspace.ErrFull, keyspace.ErrNaN, keyspace.ErrTooLarge, keyspace.ErrOutOfRange,
	keyspace.ErrInvalidTTL, keyspace.ErrInvalidOptions, keyspace.ErrSameKey, keyspace.ErrCrossSlot,
	geo.ErrInvalidPoint, geo.ErrInvalidShape, context.DeadlineExceeded,
}

// TestEveryMethodMatchesADB calls each method of Store with arguments made up from
// their types, good and bad, and compares the results and the keys with a DB's.
func TestEveryMethodMatchesADB(t *testing.T) {
	for _, on := range []target{redisServer, redisRESP2, valkeyServer, redisCluster} {
		t.Run(on.name, func(t *testing.T) {
			c, db := on.emptied(t).connect(t), local(t, keyspace.Options{CheckSlots: on.cluster})
			g := arguments{rand.New(rand.NewPCG(*paritySeed, 0))}
			for method := range reflect.TypeFor[keyspace.Store]().Methods() {
				if !method.IsExported() || hasOwnTests.MatchString(method.Name) {
					continue
				}
				for round := range *parityRounds {
					if round%10 == 0 || strings.HasSuffix(method.Name, "Due") { // which would wait for what is left
						fill(t, c)
						fill(t, db)
					}
					args := g.forMethod(method)
					got, want := call(c, method.Name, args), call(db, method.Name, args)
					if got == want && round%10 == 9 && !slices.Contains(storeChanceOrTime, method.Name) {
						got, want = describe(t, c), describe(t, db)
					}
					if got != want {
						t.Errorf("%s%s\n got %s\nwant %s", method.Name, show(reflect.ValueOf(args)), got, want)
						break
					}
				}
			}
		})
	}
}

// hasOwnTests matches the methods whose arguments cannot be made up from their types.
var hasOwnTests = regexp.MustCompile(`^(Update|View|Apply|Subscribe|B?X[A-Z].*)$`)

var storeChanceOrTime = strings.Fields("SPop SPopCount SlidingWindow SlidingWindowWith LeakyBucket LeakyBucketWith PFCount ZClaimDue BZClaimDue")

var farOff = time.Date(2300, 1, 1, 0, 0, 0, 0, time.UTC)

// fill replaces the keys with one or two of each type.
func fill(t *testing.T, s keyspace.Store) {
	t.Helper()
	check(t, errors.Join(
		s.FlushDB(),
		s.MSet(keyspace.KeyValue{Key: "{k}text", Value: "a"}, keyspace.KeyValue{Key: "{k}number", Value: "10"}, keyspace.KeyValue{Key: "{k}ones", Value: "\xff\xff\xff"}),
		errOf(s.ExpireAt("{k}number", farOff)),
		errOf(s.HSet("{k}hash", keyspace.Field{Name: "a", Value: "1"}, keyspace.Field{Name: "b", Value: "x"}, keyspace.Field{Name: "", Value: "2.5"})),
		errOf(s.HExpireAt("{k}hash", farOff, "a")),
		errOf(s.RPush("{k}list", "a", "b", "a", "", "10")),
		errOf(s.RPush("{k}numbers", "3", "-1.5", "1e1", "10")),
		errOf(s.PFAdd("{k}sketch", "a", "b", "x")),
		errOf(s.SAdd("{k}set", "a", "b", "10")),
		errOf(s.ZAdd("{k}zset", keyspace.Z{Member: "a", Score: 1}, keyspace.Z{Member: "b", Score: 2.5}, keyspace.Z{Member: "c", Score: math.Inf(1)})),
		errOf(s.ZAdd("{k}lex", keyspace.Z{Member: "", Score: 7}, keyspace.Z{Member: "a", Score: 7}, keyspace.Z{Member: "b", Score: 7})),
		errOf(s.GeoAdd("{k}geo", keyspace.Place{Member: "a", Point: points[0]}, keyspace.Place{Member: "b", Point: points[1]}, keyspace.Place{Member: "c", Point: points[2]})),
	))
}

var points = []geo.Point{{Lng: 13.36, Lat: 38.11}, {Lng: 15.08, Lat: 37.5}, {Lng: 12.5, Lat: 41.9}, {Lng: 14, Lat: 38}, {Lng: 14, Lat: 89}}

type arguments struct{ *rand.Rand }

func pick[T any](g arguments, from ...T) T { return from[g.IntN(len(from))] }

// key favours the type that method works on.
func (g arguments) key(method string) string {
	own := []string{"text", "number", "ones"}
	switch name := strings.TrimPrefix(method, "B"); {
	case strings.Contains(name, "Lex"):
		return "{k}" + pick(g, "lex", "lex", "lex", "none", "list") // its result needs equal scores
	case strings.HasPrefix(name, "Geo"):
		return "{k}" + pick(g, "geo", "geo", "geo", "none", "list") // and its, geohashes
	case strings.HasPrefix(name, "PF"):
		own = []string{"sketch", "sketch", "none"}
	case strings.HasPrefix(name, "Sort"):
		own = []string{"numbers"}
	case name[0] == 'H':
		own = []string{"hash"}
	case name[0] == 'Z':
		own = []string{"zset", "lex"}
	case (name[0] == 'L' || name[0] == 'R') && name[1] < 'a' && name[1] != 'C' || strings.HasPrefix(name, "SlidingWindow"):
		own = []string{"list"}
	case name[0] == 'S' && name[1] < 'a':
		own = []string{"set"}
	}
	if g.IntN(3) > 0 {
		return "{k}" + pick(g, own...)
	}
	return pick(g, "{k}none", "{k}none", "{k}text", "{k}hash", "{k}list", "{k}set", "{k}zset", "elsewhere")
}

// keyArguments says how many of a method's strings are keys, if not just the first.
func keyArguments(method string) int {
	for _, part := range strings.Fields("Del Exists MGet MSet Union Inter Diff BitOp MPop BLPop BRPop BZPopM PFCount PFMerge") {
		if strings.Contains(method, part) && method != "DelIfEqual" && method != "DelEx" && method[0] != 'H' && method != "GetDel" {
			return math.MaxInt
		}
	}
	for _, part := range strings.Fields("Rename Copy Move Store LCS") {
		if strings.Contains(method, part) {
			return 2
		}
	}
	return 1
}

func (g arguments) forMethod(method reflect.Method) (args []reflect.Value) {
	keys := keyArguments(method.Name)
	text := func() string {
		if keys--; keys >= 0 {
			return g.key(method.Name)
		}
		return pick(g, "a", "a", "b", "c", "", "10", "*", "\x00\xff'\"]]")
	}
	for t := range method.Type.Ins() {
		v := reflect.New(t).Elem()
		g.set(v, text)
		args = append(args, v)
	}
	return args
}

func (g arguments) set(v reflect.Value, text func() string) {
	switch p := v.Addr().Interface().(type) {
	case *context.Context: // call makes it
	case *time.Duration: // none so short that it ends during the test
		*p = pick(g, 0, 0, -time.Second, time.Hour, 1000*time.Hour)
	case *time.Time:
		*p = pick(g, time.Time{}, time.Time{}, time.Unix(0, 0), time.Unix(-5, 0), time.Unix(1e9, 0), farOff, farOff.Add(time.Hour+1), time.Unix(1<<40, 0))
	case *geo.Point:
		*p = pick(g, points...)
	case *geo.Distance:
		*p = pick(g, 0, 0, geo.Meter, geo.Mile, 7, -1)
	case *geo.Shape:
		size := pick(g, 100*geo.Kilometer, 300*geo.Kilometer, geo.Distance(math.Inf(1)), -1)
		*p = pick[geo.Shape](g, nil, geo.Circle{Center: pick(g, points...), Radius: size}, &geo.Circle{Center: points[3], Radius: size},
			geo.Box{Center: points[3], Width: size, Height: 2 * size},
			geo.Polygon{{Lng: 13, Lat: 37}, {Lng: 16, Lat: 37}, {Lng: 13, Lat: 40}}, geo.Polygon{{Lng: 13, Lat: 38}, {Lng: 133, Lat: 80}, {Lng: -100, Lat: 80}})
	case *keyspace.GeoSearchOptions:
		*p = keyspace.GeoSearchOptions{FromMember: pick(g, nil, nil, new("a"), new("x")), Order: pick[keyspace.GeoOrder](g, 1, 1, 2, 2, 9), Count: pick(g, 0, 0, 1, 2, -1)}
	case *keyspace.ZCombineOptions:
		p.Weights = pick(g, nil, nil, []float64{2}, []float64{2, -0.5}, []float64{math.NaN()})
		p.Aggregate = pick(g, p.Aggregate, 1, 2, 9)
	case *keyspace.BitFieldOp:
		*p = keyspace.BitFieldOp{Action: keyspace.BitFieldAction(g.IntN(3)), Signed: g.IntN(2) == 0, Width: pick(g, 1, 8, 13, 63, 64), Offset: g.Uint32N(30),
			Value: pick[int64](g, 1, -1, 300, math.MaxInt64, math.MinInt64), Overflow: keyspace.BitFieldOverflow(g.IntN(3))}
	case *keyspace.ScanOptions:
		*p = keyspace.ScanOptions{Match: pick(g, "", "a", "*t"), Count: pick(g, 0, 1000, -1), Type: pick(g, 0, 0, 0, keyspace.TypeZSet, 9)}
	case **bitmap.Bitmap:
		*p = pick(g, nil, must(bitmap.FromBytes(pick(g, "", "\x00", "a\x00\x00", strings.Repeat("\x00", 9000)+"a"))))
	case *keyspace.RateOptions:
		p.Cost = pick(g, 0, 0, 1, 2, 3, -1)
	case *uint64: // a cursor
	case *uint32:
		*p = g.Uint32N(40)
	case *string:
		*p = text()
	case *float64:
		*p = pick(g, 0, 1, 1, 2.5, 7, -0.1, 1e15, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN())
	default:
		g.setKind(v, text)
	}
}

func (g arguments) setKind(v reflect.Value, text func() string) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(g.IntN(3) == 0)
	case reflect.Uint8:
		v.SetUint(pick[uint64](g, 0, 0, 0, 1, 1, 1, 2, 3, 4, 7, 200))
	case reflect.Int, reflect.Int64:
		v.SetInt(pick[int64](g, 0, 0, 1, 1, 2, 3, 20, -1, -1, -2, -5, -99, math.MaxInt, math.MinInt))
	case reflect.Struct:
		for i := range v.NumField() {
			g.set(v.Field(i), text)
		}
	case reflect.Slice:
		n := pick(g, 0, 1, 1, 2, 2, 3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			g.set(v.Index(i), text)
		}
	case reflect.Pointer:
		if g.IntN(2) == 0 {
			v.Set(reflect.New(v.Type().Elem()))
			g.set(v.Elem(), text)
		}
	default:
		panic("no way to make up a " + v.Type().String())
	}
}

// call returns a method's results as text, without what may rightly differ.
func call(s keyspace.Store, name string, args []reflect.Value) string {
	method := reflect.ValueOf(s).MethodByName(name)
	if len(args) > 0 && args[0].Type() == reflect.TypeFor[context.Context]() {
		ctx, cancel := context.WithTimeout(context.Background(), patience(s, args[1:]))
		defer cancel()
		args = append([]reflect.Value{reflect.ValueOf(ctx)}, args[1:]...)
	}
	var results []reflect.Value
	if method.Type().IsVariadic() {
		results = method.CallSlice(args)
	} else {
		results = method.Call(args)
	}
	if strings.HasSuffix(name, "Seq") {
		var all []string
		for element, err := range results[0].Seq2() {
			all = append(all, show(element)+show(err))
		}
		slices.Sort(all)
		return fmt.Sprint(all)
	}
	unordered := strings.Fields("Keys HKeys HVals HGetAll SMembers SInter SUnion SDiff GeoSearch Scan HScan SScan ZScan")
	random := strings.Contains(name, "Rand") || strings.HasPrefix(name, "SPop") || name == "MemoryUsage"
	var text []string
	for i, result := range results {
		switch {
		case i == 0 && random && result.Kind() == reflect.Slice:
			text = append(text, fmt.Sprint(result.Len()))
		case i == 0 && random, i < 2 && name == "Scan": // ScanSeq covers its pages
		case i == 0 && slices.Contains(unordered, name):
			text = append(text, sorted(result))
		default:
			text = append(text, show(result))
		}
	}
	return strings.Join(text, ", ")
}

// patience is short only if a pop with these arguments will have to wait.
func patience(s keyspace.Store, args []reflect.Value) time.Duration {
	keys, _ := args[len(args)-1].Interface().([]string)
	if key, ok := args[0].Interface().(string); ok {
		keys = []string{key}
	}
	if n, err := s.Exists(keys...); n == 0 && err == nil {
		return time.Millisecond
	}
	return 10 * time.Second
}

func sorted(slice reflect.Value) string {
	var all []string
	for _, element := range slice.Seq2() {
		all = append(all, show(element))
	}
	slices.Sort(all)
	return fmt.Sprint(all)
}

// show rounds what depends on the clock or on the maths library.
func show(v reflect.Value) string {
	switch x := v.Interface().(type) {
	case nil:
		return "nil"
	case reflect.Value:
		return show(x)
	case error:
		matched := slices.DeleteFunc(slices.Clone(sentinels), func(s error) bool { return !errors.Is(x, s) })
		if len(matched) == 0 {
			return x.Error()
		}
		return fmt.Sprint(matched)
	case *bitmap.Bitmap:
		if x == nil {
			return "nil"
		}
		return fmt.Sprint(x.ByteLen(), slices.Collect(x.All()))
	case time.Duration:
		return x.Round(10 * time.Minute).String()
	case time.Time:
		if x.IsZero() || !x.Before(farOff) {
			return x.UTC().String()
		}
		return "in " + show(reflect.ValueOf(time.Until(x)))
	case float64, geo.Distance:
		return fmt.Sprintf("%.7g", v.Float()+0) // which also drops the sign of zero
	case string:
		return fmt.Sprintf("%q", x)
	}
	var parts []string
	switch v.Kind() {
	case reflect.Slice:
		for _, element := range v.Seq2() {
			parts = append(parts, show(element))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, show(v.Field(i)))
		}
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			return show(v.Elem())
		}
	default:
		return fmt.Sprint(v)
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// describe returns every key's type, deadline and value as text.
func describe(t *testing.T, s keyspace.Store) string {
	t.Helper()
	return describeWith(s, func(v any) string { return show(reflect.ValueOf(v)) })
}

func describeWith(s keyspace.Store, format func(any) string) string {
	var text strings.Builder
	for _, key := range slices.Sorted(slices.Values(must(s.Keys("*")))) {
		deadline, _, err := s.ExpireTime(key)
		var value any
		switch must(s.Type(key)) {
		case keyspace.TypeString:
			value = must(s.GetRange(key, 0, -1))
		case keyspace.TypeList:
			value = must(s.LRange(key, 0, -1))
		case keyspace.TypeSet:
			value = slices.Sorted(slices.Values(must(s.SMembers(key))))
		case keyspace.TypeZSet:
			value = must(s.ZRange(key, 0, -1))
		case keyspace.TypeHash:
			names := slices.Sorted(slices.Values(must(s.HKeys(key))))
			value = []any{names, must(s.HMGet(key, names...)), must(s.HExpireTime(key, names...))}
		}
		fmt.Fprintf(&text, "\n\t%q %s %s", key, format(must(deadline, err)), format(value))
	}
	return text.String()
}
