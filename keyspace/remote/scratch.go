package remote

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/cinnabar/cinnabar/keyspace/internal/slot"
)

// scratchMark is in the name of every key that holds unfinished work.
const scratchMark = ":cinnabar:scratch:"

var scratchSuffix = regexp.MustCompile(scratchMark + `\{\d+\}:[0-9a-f]{32}$`)

func isScratchKey(key string) bool { return scratchSuffix.MatchString(key) }

// scratchKey returns an unused name in key's cluster slot. It starts as key does,
// so that a user whose keys must have a prefix may use it.
func scratchKey(key string) string {
	suffix := fmt.Sprintf("%s{%d}:%016x%016x", scratchMark, slotTags()[slot.Of(key)], rand.Uint64(), rand.Uint64())
	if slot.Of(key+suffix) != slot.Of(key) { // a brace that opens no hash tag would spoil the suffix's
		key, _, _ = strings.Cut(key, "{")
	}
	return key + suffix
}

// slotTags has, for each slot, a number that hashes to it. Not every key can
// serve as its own hash tag.
var slotTags = sync.OnceValue(func() *[16384]int32 {
	tags := new([16384]int32)
	for tag, left := int32(1), len(tags); left > 0; tag++ {
		if s := slot.Of(strconv.Itoa(int(tag))); tags[s] == 0 {
			tags[s] = tag
			left--
		}
	}
	return tags
})
