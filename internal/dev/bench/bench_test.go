package main

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/set"
)

func tinyBench(pattern string) (*bench, *strings.Builder) {
	out := new(strings.Builder)
	return &bench{out: out, filter: regexp.MustCompile(pattern), dataDir: defaultDataDir, rounds: 1, shrink: 5000}, out
}

// A race fails if a peer's answers differ from ours, so this checks those too.
func TestEveryRowRuns(t *testing.T) {
	for _, suite := range suiteNames() {
		t.Run(suite, func(t *testing.T) {
			b, _ := tinyBench("")
			if err := b.runSuites([]string{suite}); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestGeneratedDataIsDeclared(t *testing.T) {
	b, out := tinyBench("cities|census1881")
	b.dataDir, b.alone = t.TempDir(), true
	if err := b.runSuites([]string{"speed"}); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"cities.csv.gz", "census1881.zip"} {
		if !strings.Contains(out.String(), file+" is not in the -data folder") {
			t.Errorf("nothing says that %s is generated:\n%s", file, out)
		}
	}
	if strings.Contains(out.String(), "wikileaks") {
		t.Errorf("a row that the filter leaves out looked for its data:\n%s", out)
	}
}

func TestNothingToRunIsAnError(t *testing.T) {
	for suite, want := range map[string]string{"speed": "no row", "nonesuch": "no suite"} {
		b, _ := tinyBench("matches nothing")
		b.alone = true
		if err := b.runSuites([]string{suite}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("suite %s: got error %v, want %q", suite, err, want)
		}
	}
}

func TestDifferentAnswersFailTheRow(t *testing.T) {
	b, out := tinyBench("")
	answer := func(n int) loop[struct{}] { return func([]struct{}) int { return n } }
	b.row("sums", func() result { return newRace(b, repeats(1), answer(1)).against("peer", goal{}, answer(2)).run() })
	if len(b.failures) != 1 || !strings.Contains(out.String(), "failed") {
		t.Errorf("failures are %v after %s", b.failures, out)
	}
}

func TestVerdicts(t *testing.T) {
	ours := []float64{100, 200, 400}
	peer := []float64{300, 400, 200} // by round: 3, 2 and 0.5 times ours
	faster := []float64{50, 150, 350}
	for _, c := range []struct {
		own  goal
		peer series
		want string
	}{
		{goal{}, series{"p", times(2), peer}, "| p 300 ns | 2× | 2× | yes |"},
		{goal{}, series{"p", times(2.1), peer}, "| p 300 ns | 2× | **2.1×** | **no** |"},
		{goal{}, series{"p", goal{}, peer}, "| p 300 ns | 2× | none |  |"},
		{goal{}, series{"p", slowerBy(50, 0), faster}, "| ≤ +50 ns | yes |"},
		{goal{}, series{"p", slowerBy(40, 0.1), faster}, "| **≤ +40 ns or 10%** | **no** |"},
		{goal{}, series{"p", slowerBy(40, 0.5), faster}, "| ≤ +40 ns or 50% | yes |"},
		{atMost(200, nanoseconds), series{"p", goal{}, peer}, "| ≤ 200 ns | yes |"},
		{atMost(199, nanoseconds), series{"p", goal{}, peer}, "| **≤ 199 ns** | **no** |"},
	} {
		b, out := tinyBench("")
		b.printResult("work", result{unit: nanoseconds, ours: series{"", c.own, ours}, peers: []series{c.peer}})
		if got := out.String(); !strings.HasPrefix(got, "| work | 200 ns |") || !strings.HasSuffix(got, c.want+"\n") {
			t.Errorf("got %q, want it to end in %q", got, c.want)
		}
	}
}

func TestMissesAreListedWorstFirst(t *testing.T) {
	b, out := tinyBench("")
	for name, peer := range map[string]float64{"near": 160, "met": 200, "far": 50} {
		b.printResult(name, result{unit: nanoseconds, ours: single("", goal{}, 100), peers: []series{single("p", times(2), peer)}})
	}
	b.printFooter()
	if want := "|---|--:|\n| far | 4× |\n| near | 1.25× |\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %s, want it to end in %q", out, want)
	}
}

func TestCommandsAreRankedAgainstTheFasterServer(t *testing.T) {
	b, out := tinyBench("")
	for name, servers := range map[string][2]float64{"slow": {900, 50}, "middling": {200, 300}, "quick": {800, 700}} {
		b.tally(name, ten, result{ours: single("", goal{}, 100), peers: []series{single("", goal{}, servers[0]), single("", goal{}, servers[1])}})
	}
	b.printCommandSummary()
	for _, want := range []string{"| 10 | 3 | 1 | 2× | 0.5× |", "| slow | 0.5× |\n| middling | 2× |\n| quick | 7× |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in %s", want, out)
		}
	}
}

func TestGarbageIsChargedOnce(t *testing.T) {
	cost := collectorCost{took: 100, room: 1000}
	for after, want := range map[heapState]time.Duration{
		{}:                          0,
		{allocated: 250, held: 250}: 25,
		{allocated: 2500, cycles: 2, live: 1000, held: 1500}: 50,
		{allocated: 250, cycles: 1, live: 1000, held: 1000}:  0,
	} {
		if got := cost.charge(heapState{}, after); got != want {
			t.Errorf("a turn that ends in %+v is charged %v, want %v", after, got, want)
		}
	}
}

func TestEveryCommandHasARow(t *testing.T) {
	specs := slices.Clone(keySpecs)
	for _, f := range families {
		specs = append(specs, f.specs...)
	}
	specs = append(specs, spec{method: "Subscribe"}) // publishRow uses it
	wantRows[keyspace.Store](t, generate(len(specs), func(i int) string { return specs[i].method }))
}

func TestEveryMethodHasARow(t *testing.T) {
	wantRows[*sortedSet](t, slices.Concat(zsetStructure.methods, tiedStructure.methods))
	wantRows[*set.Set[string]](t, setStructure.methods)
	wantRows[*hashmap.Map[string, int]](t, hashmapStructure.methods)
	wantRows[*list.List[string]](t, listStructure.methods)
	wantRows[*bitmap.Bitmap](t, bitmapStructure.methods)
	wantRows[*geo.Index[string]](t, geoStructure.methods)
}

func wantRows[T any](t *testing.T, rows []string) {
	t.Helper()
	typ := reflect.TypeFor[T]()
	for m := range typ.Methods() {
		names := func(row string) bool { return row == m.Name || strings.HasPrefix(row, m.Name+",") }
		if m.IsExported() && !slices.ContainsFunc(rows, names) {
			t.Errorf("%v has no row for %s", typ, m.Name)
		}
	}
}
