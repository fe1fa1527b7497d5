package conformance

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A scenario is steps that start on an empty database. testdata/README.md
// describes the files that hold them.
type scenario struct {
	Name  string
	Steps []step
}

// scenarios returns those of testdata, or of the file that CASES names.
func scenarios(t *testing.T) (all []scenario) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.jsonl")
	if path := os.Getenv("CASES"); path != "" {
		paths = []string{path}
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		for lines := json.NewDecoder(bytes.NewReader(data)); err == nil; {
			var sc scenario
			if err = lines.Decode(&sc); err == nil {
				all = append(all, sc)
			}
		}
		if !errors.Is(err, io.EOF) {
			t.Fatalf("%s: %v", path, err)
		}
	}
	if len(all) == 0 {
		t.Fatalf("no scenario in %q", paths)
	}
	return all
}

// run runs the scenario on s, which must be empty, and expects our documented
// answer where Redis's is a quirk. TTLs may be off by drift, which is 0 if the
// clock stands still.
func (sc scenario) run(t *testing.T, s keyspace.Store, drift time.Duration) {
	t.Helper()
	l := leeway{clock: drift}
	for i, st := range sc.Steps {
		if slices.Contains(st.line, "STOREDIST") {
			l.scores = 1e-9 // these depend on the maths library
		}
		if want, differs := ourAnswers[sc.Name][i]; differs {
			st.want = want
		}
		if got := do(s, st.line...); !l.accepts(st, got) {
			t.Errorf("step %d: %q\n got %.2000s\nwant %.2000s", i, st.line, show(got), show(st.want))
		}
	}
}

func (s *step) UnmarshalJSON(data []byte) error {
	var raw struct {
		Cmd              []any
		Reply, Unordered any
		Random           bool
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&raw); err != nil {
		return err
	}
	for _, word := range raw.Cmd {
		text, ok := fromJSON(word).(string)
		if !ok {
			return errors.New("a word of cmd is not a string")
		}
		s.line = append(s.line, text)
	}
	s.want, s.random = fromJSON(raw.Reply), raw.Random
	s.group = map[any]int{true: 1, "pairs": 2}[raw.Unordered]
	return nil
}

// fromJSON leaves as it is a value that is no reply, which then equals none.
func fromJSON(v any) reply {
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
	case []any:
		return each(v, fromJSON)
	case map[string]any:
		if code, ok := v["error"].(string); ok {
			message, _ := v["message"].(string)
			return redisError(code + " " + message)
		}
		digits, ok := v["hex"].(string)
		if text, err := hex.DecodeString(digits); ok && err == nil {
			return string(text)
		}
	}
	return v
}
