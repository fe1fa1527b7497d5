// Package slot places keys as Redis Cluster does.
package slot

import (
	"errors"
	"fmt"
	"strings"
)

// ErrCrossSlot reports keys that a cluster may keep on different nodes.
var ErrCrossSlot = errors.New("keys are in different cluster slots")

// Of returns key's slot: the CRC-16/XMODEM of its {hash tag}, or of all of it
// if it has none, modulo 16384.
func Of(key string) int {
	if _, rest, found := strings.Cut(key, "{"); found {
		if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
			key = tag
		}
	}
	var crc uint16
	for i := range len(key) {
		x := crc>>8 ^ uint16(key[i])
		x ^= x >> 4
		crc = crc<<8 ^ x<<12 ^ x<<5 ^ x
	}
	return int(crc % 16384)
}

// Check returns ErrCrossSlot unless all keys share a slot.
func Check(keys []string) error {
	for i := 1; i < len(keys); i++ {
		if Of(keys[i]) != Of(keys[i-1]) {
			return fmt.Errorf("%.64q and %.64q: %w", keys[i-1], keys[i], ErrCrossSlot)
		}
	}
	return nil
}
