package slot

import "testing"

// The slots are those of CLUSTER KEYSLOT on Redis 8.8.
func TestOf(t *testing.T) {
	for key, want := range map[string]int{
		"":              0,
		"123456789":     12739,
		"{user:7}:cart": 2780,
		"user:7":        2780,
		"a{}{b}":        15033,
		"a{{b}}":        6215,
		"a{b":           13340,
		"深圳":            2473,
	} {
		if got := Of(key); got != want {
			t.Errorf("Of(%q) = %d, want %d", key, got, want)
		}
	}
}
