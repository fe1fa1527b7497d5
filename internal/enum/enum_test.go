package enum_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/zset"
)

// check tests an enumeration whose values, from 0 on, have the given names.
func check[E ~uint8](t *testing.T, names string) {
	t.Helper()
	for i, name := range strings.Fields(names) {
		e, back := E(i), E(200)
		var log strings.Builder
		slog.New(slog.NewJSONHandler(&log, nil)).Info("", "e", e)
		if fmt.Sprint(e) != name || !strings.Contains(log.String(), `"e":"`+name+`"`) {
			t.Errorf("%T %d prints as %v and logs as %s, want %s", e, i, e, &log, name)
		}
		if err := json.Unmarshal([]byte(`"`+strings.ToUpper(name)+`"`), &back); err != nil || back != e {
			t.Errorf("%s decodes as %v, %v", name, back, err)
		}
	}
	unknown := E(len(strings.Fields(names)))
	if text, err := json.Marshal(unknown); err == nil {
		t.Errorf("%T %d encodes as %s", unknown, uint8(unknown), text)
	}
	for _, text := range []string{`""`, `"unknown"`} {
		if err := json.Unmarshal([]byte(text), &unknown); err == nil || !strings.Contains(err.Error(), strings.Fields(names)[0]) {
			t.Errorf("%s as a %T gives %v, want the choices", text, unknown, err)
		}
	}
}

func TestEveryEnumHasNames(t *testing.T) {
	check[bitmap.Op](t, "AND OR XOR NOT DIFF DIFF1 ANDOR ONE")
	check[list.End](t, "front back")
	check[list.Overflow](t, "refuse drop-oldest")
	check[zset.Aggregate](t, "sum min max")
	check[zset.Outcome](t, "skipped unchanged changed added")
	check[keyspace.BitFieldAction](t, "get set incrby")
	check[keyspace.BitFieldOverflow](t, "wrap sat fail")
	check[keyspace.Eviction](t, "noeviction allkeys-lru allkeys-lfu volatile-lru volatile-lfu")
	check[keyspace.FieldOutcome](t, "missing skipped updated deleted")
	check[keyspace.GeoOrder](t, "unordered nearest-first farthest-first")
	check[keyspace.Reason](t, "expired evicted")
	check[keyspace.Side](t, "before after")
	check[keyspace.SyncMode](t, "always everysec")
	check[keyspace.TTLState](t, "missing persistent expiring")
	check[keyspace.Type](t, "none string hash list set zset stream")
	check[keyspace.RefPolicy](t, "keepref delref acked")
	check[keyspace.EntryOutcome](t, "missing deleted referenced")
	check[keyspace.ZEnd](t, "lowest highest")
}
