package engine

import "slices"

// retreats is how often an Op gives way to transactions before it insists.
const retreats = 100

// lock takes the wanted shards. It waits only for those that it has found busy, in
// index order so that no two Ops deadlock. While it waits for a transaction it
// holds only shards that others have had, so that the stall does not spread. If it
// fails, op is finished.
func (op *Op) lock() error {
	var busy, stalled []uint8 // in order; the second are those where it met a transaction
	for retreated := 0; ; {
		index, ok := op.tryAllBut(busy)
		if ok {
			return op.begin()
		}
		op.unlock(busy)
		busy = withShard(busy, index)
		for i, onlyStalled := 0, true; i < len(busy); i++ {
			index, s := busy[i], op.shard(busy[i])
			if !s.lockUnlessBusy(op.mode) {
				if stalled = withShard(stalled, index); !onlyStalled && retreated < retreats {
					op.unlock(busy[:i])
					busy, i, onlyStalled, retreated = slices.Clone(stalled), -1, true, retreated+1
					continue
				}
				if err := op.engine.lock(s, op.mode); err != nil {
					op.unlock(busy[:i])
					op.recycle()
					return err
				}
			}
			onlyStalled = onlyStalled && slices.Contains(stalled, index)
		}
	}
}

func withShard(indexes []uint8, index uint8) []uint8 {
	at, found := slices.BinarySearch(indexes, index)
	if found {
		return indexes
	}
	return slices.Insert(indexes, at, index)
}

// tryAllBut takes the wanted shards other than those that op has, or else none of
// them, and says which it could not get.
func (op *Op) tryAllBut(has []uint8) (busy uint8, ok bool) {
	for i, index := range op.held {
		if s := op.shard(index); slices.Contains(has, index) || s.try(op.mode) || s.spin(op.mode) {
			continue
		}
		for _, taken := range op.held[:i] {
			if !slices.Contains(has, taken) {
				op.shard(taken).unlock(op.mode)
			}
		}
		return index, false
	}
	return 0, true
}
