package simfs

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// sector is the unit in which a write is torn. It is small, so that small
// records tear.
const sector = 16

// Killed returns what a new process would find if this one were killed now:
// every change, synced no further, and no lock. s goes on unaffected.
func (s *FS) Killed() *FS {
	s.mu.Lock()
	defer s.mu.Unlock()
	copies := map[*inode]*inode{nil: nil}
	copyOf := func(n *inode) *inode {
		if _, ok := copies[n]; !ok {
			copies[n] = &inode{n.isDir, slices.Clone(n.data), slices.Clone(n.durable), slices.Clone(n.pending)}
		}
		return copies[n]
	}
	after := New()
	for path, node := range s.names {
		after.names[path] = copyOf(node)
	}
	for path, node := range s.durable {
		after.durable[path] = copyOf(node)
	}
	for _, c := range s.pending {
		c.node = copyOf(c.node)
		after.pending = append(after.pending, c)
	}
	return after
}

// PowerCut returns one of the states that a power cut now could leave: what was
// synced, and any subset of the other changes, as if the disk had reordered
// them. s goes on unaffected.
func (s *FS) PowerCut(r *rand.Rand) *FS {
	s.mu.Lock()
	defer s.mu.Unlock()
	names, survives := maps.Clone(s.durable), chance(r)
	for _, c := range s.pending {
		if survives() {
			c.apply(names)
		}
	}
	after := New()
	for _, path := range slices.Sorted(maps.Keys(names)) {
		if exists(names, path) {
			data := names[path].afterPowerCut(r)
			after.names[path] = &inode{isDir: names[path].isDir, data: data, durable: slices.Clone(data)}
		}
	}
	after.durable = maps.Clone(after.names)
	return after
}

// chance favours the extremes, which a fair coin for each change never reaches.
func chance(r *rand.Rand) func() bool {
	p := []float64{0, 0.5, 0.9, 1}[r.IntN(4)]
	return func() bool { return r.Float64() < p }
}

func (n *inode) afterPowerCut(r *rand.Rand) []byte {
	data, survives, garbage := slices.Clone(n.durable), chance(r), r.IntN(4) == 0
	for _, e := range n.pending {
		// A file can grow over blocks that its data never reached.
		for garbage && len(data) < e.offset+len(e.data) {
			data = append(data, byte(r.Uint32()))
		}
		if e.truncate && survives() {
			data = e.apply(data)
		}
		for at, rest := e.offset, e.data; len(rest) > 0; {
			size := min(len(rest), sector-at%sector)
			if survives() {
				data = edit{offset: at, data: rest[:size]}.apply(data)
			}
			at, rest = at+size, rest[size:]
		}
	}
	return data
}
