package remote_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace"
)

var txRounds = flag.Int("transactions", 150, "random transactions for each server")

// padding is just enough to keep a key from being fetched whole.
const padding = 130

// fillPadded is fill with keys that a transaction fetches in parts.
func fillPadded(t *testing.T, s keyspace.Store) {
	fill(t, s)
	var b keyspace.Batch
	for i, name := range numbered(padding) {
		b.HSet("{k}hash", keyspace.Field{Name: name, Value: name})
		b.SAdd("{k}set", name)
		b.RPush("{k}list", name)
		b.ZAdd("{k}zset", keyspace.Z{Member: name, Score: float64(i%20) / 2})
		b.ZAdd("{k}lex", keyspace.Z{Member: name, Score: 7})
	}
	b.Set("{k}text", strings.Repeat("some text\x00", 1640), 0) // 16 pages and a bit
	check(t, s.Apply(&b))
	for _, key := range []string{"{k}text", "{k}list", "{k}zset"} {
		must(s.ExpireAt(key, farOff))
	}
}

// inTx lets call use the commands of a transaction, which hide those of the nil Store.
type inTx struct {
	*keyspace.Commands
	nilStore
}

type nilStore struct{ keyspace.Store }

// unrepeatable matches the methods whose results depend on chance, time or layout.
var unrepeatable = regexp.MustCompile(`Rand|SPop|Scan|MemoryUsage|SlidingWindow|LeakyBucket|ClaimDue|^Geo|^Publish|^LCS`)

type txCall struct {
	name string
	args []reflect.Value
	want string
}

// randomCall favours the commands of one type, so that they meet.
func randomCall(g arguments, methods []reflect.Method, theme *regexp.Regexp) txCall {
	method := pick(g, methods...)
	for g.IntN(200) > 0 && !theme.MatchString(method.Name) {
		method = pick(g, methods...)
	}
	args := g.forMethod(method)
	for i, arg := range args {
		switch {
		case g.IntN(3) > 0:
		case arg.Type() == reflect.TypeFor[int]() && theme.MatchString("Append"):
			arg.SetInt(pick[int64](g, 1020, 1024, 5000, 16000, 16399, 16400, 90_000, -20))
		case arg.Type() == reflect.TypeFor[int]():
			arg.SetInt(pick[int64](g, 9, 60, padding-10, padding, padding+3) * pick[int64](g, 1, 1, -1))
		case arg.Kind() == reflect.Uint32:
			arg.SetUint(uint64(g.IntN(150_000)))
		case arg.Kind() == reflect.String && i > 0 && keyArguments(method.Name) == 1:
			arg.SetString(pick(g, "0", "20", "99", "129"))
		}
	}
	return txCall{name: method.Name, args: args}
}

// isDefined is false for a range of members in a sorted set whose scores differ.
func (c txCall) isDefined(tx *keyspace.Tx) bool {
	if !strings.Contains(c.name, "Lex") {
		return true
	}
	members, _ := tx.ZRange(c.args[keyArguments(c.name)-1].String(), 0, -1)
	return len(members) == 0 || members[0].Score == members[len(members)-1].Score
}

func TestRandomTransactionsMatchADB(t *testing.T) {
	methods := slices.DeleteFunc(slices.Collect(reflect.TypeFor[keyspace.Cmds]().Methods()), func(m reflect.Method) bool {
		return !m.IsExported() || hasOwnTests.MatchString(m.Name) || unrepeatable.MatchString(m.Name)
	})
	var themes []*regexp.Regexp
	for _, theme := range []string{
		`^H`, `^S[A-Z]`, `^[LR][A-Z]`, `^[LR](Push|Pop|Trim|Index|Range|Set|Len|Move)`, `^Z`,
		`^Z(Add|Incr|Rem|Card|Pop|Count|LexCount|(Rev)?Ran(k|ge|geBy.*)$)`, `^(Append|StrLen|.etRange|.etBit)`,
	} {
		themes = append(themes, regexp.MustCompile(theme+`|^(Del|Persist|Type|Set)$`))
	}
	for i, on := range []target{redisServer, valkeyServer} {
		t.Run(on.name, func(t *testing.T) {
			c, db := on.emptied(t).connect(t), local(t, keyspace.Options{})
			g := arguments{rand.New(rand.NewPCG(*paritySeed, uint64(i)))}
			for round := range *txRounds {
				if round%3 == 0 {
					start := pick(g, fillPadded, fillPadded, fill)
					start(t, c)
					start(t, db)
				}
				var calls []txCall
				story, theme, view := "", pick(g, themes...), g.IntN(10) == 0
				check(t, transactor(db, view)(filled, func(tx *keyspace.Tx) error {
					for range 1 + g.IntN(20) {
						if next := randomCall(g, methods, theme); next.isDefined(tx) {
							next.want = call(inTx{Commands: &tx.Commands}, next.name, next.args)
							calls = append(calls, next)
						}
					}
					return nil
				}))
				err := transactor(c, view)(filled, func(tx *keyspace.Tx) error {
					for _, next := range calls {
						story += "\n\t" + next.name + show(reflect.ValueOf(next.args))
						if got := call(inTx{Commands: &tx.Commands}, next.name, next.args); got != next.want {
							return fmt.Errorf("got %.500s\nwant %.500s", got, next.want)
						}
					}
					return nil
				})
				if err := errors.Join(err, firstDifference(describe(t, c), describe(t, db))); err != nil {
					t.Fatalf("in round %d, after%s\n%v", round, story, err)
				}
			}
		})
	}
}

func transactor(s keyspace.Store, view bool) func([]string, func(*keyspace.Tx) error) error {
	if view {
		return s.View
	}
	return s.Update
}

func firstDifference(got, want string) error {
	if got == want {
		return nil
	}
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	key := got[max(strings.LastIndexByte(got[:i], '\n'), 0):]
	return fmt.Errorf("at %.20s\n got %.200s\nwant %.200s", key, got[max(i-40, 0):], want[max(i-40, 0):])
}

// Members that are known out of order must not stand in for those between.
func TestATransactionPopsPastWhatItHasFetched(t *testing.T) {
	c, db := redisServer.emptied(t).connect(t), local(t, keyspace.Options{})
	drain := func(s keyspace.Store) (popped []any) {
		fillPadded(t, s)
		check(t, s.Update(filled, func(tx *keyspace.Tx) error {
			must(tx.ZAdd("{k}zset", keyspace.Z{Member: "new", Score: 5}, keyspace.Z{Member: "0", Score: 4}))
			for range padding / 2 {
				popped = append(popped, must(tx.ZPopMinCount("{k}zset", 1)), must(tx.ZPopMaxCount("{k}zset", 1)),
					must(tx.LPopCount("{k}list", 1)), must(tx.RPopCount("{k}list", 1)))
			}
			return nil
		}))
		return append(popped, describe(t, s))
	}
	check(t, firstDifference(fmt.Sprint(drain(c)), fmt.Sprint(drain(db))))
}
