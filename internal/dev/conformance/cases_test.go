package conformance

import (
	"testing"
	"testing/synctest"

	"github.com/cinnabar/cinnabar/keyspace"
)

// ourAnswers replaces the replies that record a fault of Redis's, by scenario and
// step. docs/commands.md lists them under "Differences from Redis".
var ourAnswers = map[string]map[int]reply{
	"quirk/long-double-digits": {
		8: redisError("ERR increment would produce NaN or Infinity"), 9: int64(len("1e308")),
	},
	"quirk/an-end-before-the-start-of-a-string-selects-byte-zero": {
		1: "", 2: "", 4: int64(0), 5: int64(0), 7: int64(-1), 8: int64(-1), 10: int64(0),
	},
	"quirk/unsigned-field-saturates-upwards-on-a-negative-set": {
		0: []reply{int64(0), int64(0)},
	},
	"quirk/intersection-with-infinity-times-zero-depends-on-input-size": {
		5: []reply{"m", "5"},
	},
	"quirk/points-on-the-upper-limits-overflow-the-grid": {
		5: []reply{"east", "inside"}, 6: []reply{"east", "inside", "top"}, 8: []reply{"across"},
	},
	"quirk/a-circle-over-the-pole-can-miss-members": {
		2: []reply{[]reply{"found", "58.1377"}, []reply{"missed", "278.1572"}},
	},
	"quirk/a-star-matches-the-empty-key-only-on-its-own": {
		2: []reply{""},
	},
}

func open(t testing.TB, opts keyspace.Options) *keyspace.DB {
	t.Helper()
	db, err := keyspace.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// eachScenario calls run for every scenario, with a new DB and a still clock.
func eachScenario(t *testing.T, opts keyspace.Options, run func(*testing.T, scenario, *keyspace.DB)) {
	for _, sc := range scenarios(t) {
		t.Run(sc.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { run(t, sc, open(t, opts)) })
		})
	}
}

func runDirectly(t *testing.T, sc scenario, db *keyspace.DB) { sc.run(t, db, 0) }

func TestCases(t *testing.T) { eachScenario(t, keyspace.Options{}, runDirectly) }

func TestScenariosUnderMaxMemory(t *testing.T) {
	eachScenario(t, keyspace.Options{MaxMemory: 1 << 32, Eviction: keyspace.AllKeysLRU}, runDirectly)
}

func TestScenariosInUpdateAll(t *testing.T) {
	eachScenario(t, keyspace.Options{}, func(t *testing.T, sc scenario, db *keyspace.DB) {
		if err := db.UpdateAll(func(tx *keyspace.Tx) error {
			sc.run(t, storeOf(tx), 0)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	})
}

func TestWhatCannotBeTranslatedFails(t *testing.T) {
	db := open(t, keyspace.Options{})
	for _, line := range [][]string{{"VADD", "k"}, {"GET"}, {"GET", "k", "k"}, {"SET", "k", "v", "IFGT", "w"}, {"INCRBY", "k", "x"}} {
		got := do(db, line...)
		for _, st := range []step{{}, {random: true}, {want: "OK"}, {want: redisError("ERR value is not an integer")}, {want: redisError("ERR syntax error")}} {
			if (leeway{}).accepts(st, got) {
				t.Errorf("%q gives %s, which passes for %+v", line, show(got), st)
			}
		}
	}
}
