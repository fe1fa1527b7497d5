package conformance

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
)

var (
	commandName = regexp.MustCompile(`(?:^ |, )([A-Z_]{3,})\b`)
	methodName  = regexp.MustCompile("`(\\w+)`")
)

// documented returns what pattern finds in a column of the tables of
// docs/commands.md, between two headings.
func documented(t *testing.T, from, to string, column int, pattern *regexp.Regexp) (names []string) {
	t.Helper()
	page, err := os.ReadFile("../../../docs/commands.md")
	_, text, started := strings.Cut(string(page), "## "+from)
	text, _, ended := strings.Cut(text, "## "+to)
	if !started || !ended {
		t.Fatalf("no headings %q and %q: %v", from, to, err)
	}
	for line := range strings.Lines(text) {
		if cells := strings.Split(line, "|"); cells[0] == "" {
			for _, match := range pattern.FindAllStringSubmatch(cells[column], -1) {
				names = append(names, match[1])
			}
		}
	}
	return names
}

func checkAllIn(t *testing.T, names, all []string, complaint string) {
	t.Helper()
	for _, name := range names {
		if !slices.Contains(all, name) {
			t.Errorf("%s %s", name, complaint)
		}
	}
}

func TestDocsNameOnlyMethods(t *testing.T) {
	checkAllIn(t, documented(t, "Beyond", "Differences", 2, methodName), methodsOf[*keyspace.DB](), "is in docs/commands.md, but is no method")
}

func TestDocsListEveryCommand(t *testing.T) {
	var translated []string
	for name := range commands {
		if scripts[name] == "" {
			translated = append(translated, name)
		}
	}
	listed := documented(t, "Keys", "Beyond", 1, commandName)
	checkAllIn(t, translated, listed, "is not in docs/commands.md")
	translated = append(translated, "MULTI", "INFO", "BGSAVE", "BGREWRITEAOF", "WAITAOF", "SUBSCRIBE", "PSUBSCRIBE") // which have tests of their own
	checkAllIn(t, listed, translated, "is in docs/commands.md, but is not tested")
}

func TestDocsAccountForRedisCommands(t *testing.T) {
	server := redis.NewClient(&redis.Options{Addr: testserver.Start(t, testserver.Redis).Addr})
	defer server.Close()
	listed := slices.Concat(
		documented(t, "Keys", "Beyond", 1, commandName),
		documented(t, "Not supported", "How", 1, commandName),
		[]string{"RESTORE-ASKING", "TRIMSLOTS"}, // a cluster's own
	)
	for _, category := range []string{"keyspace", "string", "bitmap", "hash", "list", "set", "sortedset", "geo", "hyperloglog"} {
		names, err := server.Do(t.Context(), "ACL", "CAT", category).StringSlice()
		if err != nil || len(names) == 0 {
			t.Fatal(category, err)
		}
		for i, name := range names {
			names[i], _, _ = strings.Cut(strings.ToUpper(name), "|")
		}
		checkAllIn(t, names, listed, "is neither supported nor listed as unsupported")
	}
}
