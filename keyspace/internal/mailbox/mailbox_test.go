package mailbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// take describes what b holds, up to n things.
func take(b *Box[int], n int) string {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	var all []string
	for range n {
		switch item, err := b.Receive(ended); {
		case errors.Is(err, ErrLagged):
			all = append(all, "gap:"+err.Error()[strings.LastIndex(err.Error(), " ")+1:])
		case err != nil:
			return strings.Join(append(all, err.Error()), " ")
		default:
			all = append(all, fmt.Sprint(item))
		}
	}
	return strings.Join(all, " ")
}

func TestAGapIsReportedWhereItIs(t *testing.T) {
	b := New[int](2)
	for i := range 5 {
		b.Put(i, 0)
	}
	got := take(b, 1)
	b.Put(5, 0)
	b.Interrupt(io.EOF)
	b.End(io.ErrClosedPipe)
	b.Put(6, 0)
	if got, want := got+" "+take(b, 9), "0 1 gap:3 5 gap:EOF "+io.ErrClosedPipe.Error(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBytesAreBounded(t *testing.T) {
	b := New[int](100)
	b.Put(0, 2*MaxBytes)
	b.Put(1, 1)
	got := take(b, 2)
	for i := range 3 {
		b.Put(2+i, MaxBytes/2)
	}
	if got, want := got+" "+take(b, 9), "0 gap:1 2 3 gap:1 context canceled"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryWaiterWakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New[int](0)
		var sum, ended atomic.Int64
		var wg sync.WaitGroup
		for range 10 {
			wg.Go(func() {
				item, err := b.Receive(t.Context())
				if sum.Add(int64(item)); errors.Is(err, io.EOF) {
					ended.Add(1)
				}
			})
		}
		synctest.Wait()
		for i := range 6 {
			b.Put(1<<i, 0)
		}
		synctest.Wait()
		b.Discard(io.EOF)
		if wg.Wait(); sum.Load() != 63 || ended.Load() != 4 {
			t.Errorf("the waiters got items %b, and %d got the end", sum.Load(), ended.Load())
		}
	})
}
