package keyspace_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/internal/dev/killtest"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
	"github.com/cinnabar/cinnabar/keyspace/internal/wal"
)

var pipelineGroups = []string{"billing", "shipping", "audit"}

// A pipeline takes numbered entries through every group. A consumer sets an entry's
// bit in the key of its group's name, and counts it, in the transaction that acknowledges it.
type pipeline struct {
	*keyspace.DB
	total     int
	cancelled atomic.Int64
}

func (p *pipeline) produce() {
	for n := must(p.XInfoStream("s")).EntriesAdded; n < int64(p.total); n++ {
		for n%100 == 0 && must(p.XLen("s")) > p.total/10 {
			must(p.XTrimWith("s", keyspace.XTrimOptions{MaxLen: new(0), Refs: keyspace.OnlyAcked}))
			time.Sleep(time.Millisecond)
		}
		must(p.XAdd("s", keyspace.Field{Name: "n", Value: strconv.FormatInt(n, 10)}))
	}
}

func (p *pipeline) consume(group, consumer string) {
	for {
		ctx, cancel := context.WithTimeout(context.Background(), rand.N(2*time.Millisecond))
		entries, err := p.BXReadGroup(ctx, "s", group, consumer, 1+rand.N(20))
		if cancel(); errors.Is(err, context.DeadlineExceeded) {
			p.cancelled.Add(1)
			entries, err = must(p.XAutoClaim("s", group, consumer, 5*time.Millisecond, noID)).Entries, nil
		}
		if check(err); rand.N(50) == 0 {
			continue // as if it had died
		}
		check(p.Update([]string{"s", group, "acks"}, func(tx *keyspace.Tx) error {
			for _, e := range entries {
				if must(tx.XAck("s", group, e.ID)) == 1 { // or else another has claimed it and finished
					must(tx.SetBit(group, uint32(must(strconv.Atoi(e.Fields[0].Value))), true))
					must(tx.HIncrBy("acks", group, 1))
				}
			}
			return nil
		}))
	}
}

func acksIn(c keyspace.Cmds) (total int) {
	for _, count := range must(c.HVals("acks")) {
		total += must(strconv.Atoi(count))
	}
	return total
}

func TestEveryGroupAcknowledgesEveryEntryThroughKills(t *testing.T) {
	total, kills := sized(6000, 1_000_000), sized(5, 40)
	if arg, ok := killtest.Child(); ok {
		size, dir, _ := strings.Cut(arg, " ")
		config := wal.Config{FS: vfs.OS, Interval: time.Second, MinSegment: 64 << 10, MaxSegment: 1 << 20, CompactAfter: 256 << 10}
		p := &pipeline{DB: must(keyspace.OpenWith(dir, keyspace.Options{Sync: keyspace.SyncEverySecond}, config)), total: must(strconv.Atoi(size))}
		go p.produce()
		for _, group := range pipelineGroups {
			for i := range 8 {
				go p.consume(group, name("c", i))
			}
		}
		for range time.Tick(2 * time.Millisecond) {
			fmt.Println(acksIn(p), p.cancelled.Load())
		}
	}
	dir := t.TempDir()
	db := openDB(t, dir, keyspace.Options{})
	for _, group := range pipelineGroups {
		check(db.XGroupCreateWith("s", group, keyspace.XGroupOptions{MkStream: true}))
	}
	check(db.Close())

	var cancelled, orphaned int
	for kill := 1; kill <= kills; kill++ {
		var acks, timeouts int
		killtest.Run(t, fmt.Sprint(total, " ", dir), 0, func(line string) bool {
			must(fmt.Sscan(line, &acks, &timeouts))
			return acks >= len(pipelineGroups)*total*kill/kills
		})
		db = must(keyspace.LoadDir(dir, keyspace.Options{}))
		equal(t, "whether every acknowledgement was kept", acksIn(db) >= acks, true)
		cancelled += timeouts
		for _, g := range must(db.XInfoGroups("s")) {
			done, _ := must2(db.HGet("acks", g.Name))
			bits := int(must(db.BitCount(g.Name)))
			equal(t, g.Name+": acknowledgements, each of a different entry", cmp.Or(done, "0"), strconv.Itoa(bits))
			equal(t, g.Name+": acknowledged, pending or unread", int64(bits+g.Pending+g.Lag), must(db.XInfoStream("s")).EntriesAdded)
			if orphaned += g.Pending; kill == kills {
				equal(t, g.Name+": entries acknowledged", bits, total)
			}
		}
		check(db.Close())
	}
	t.Logf("%d entries, %d kills that left %d deliveries pending, and %d cancelled reads", total, kills, orphaned, cancelled)
}
