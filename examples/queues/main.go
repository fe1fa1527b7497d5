// Queues builds the everyday queues. Those that one goroutine owns are a
// standalone list or sorted set; the one that workers wait on is in a keyspace.
// With -dir it runs the queue in durable.go instead, which survives a kill.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/zset"
)

func main() {
	dir := flag.String("dir", "", "work through a durable queue in this `folder`; kill it and start it again")
	flag.Parse()
	var err error
	if *dir == "" {
		err = run(os.Stdout)
	} else {
		err = durable(os.Stdout, *dir, 50_000)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	stackAndQueue(w)
	circular(w)
	undo(w)
	return errors.Join(bounded(w), evicting(w), priority(w), workers(w))
}

func stackAndQueue(w io.Writer) {
	var l list.List[string]
	l.PushBack("a", "b", "c")
	fmt.Fprintln(w, "Stack and queue: a, b and c are pushed")
	if newest, ok := l.PopBack(); ok {
		fmt.Fprintln(w, "  a stack pops", newest)
	}
	if oldest, ok := l.PopFront(); ok {
		fmt.Fprintln(w, "  a queue pops", oldest)
	}
}

func circular(w io.Writer) {
	var rota list.List[string]
	rota.PushBack("ana", "bo", "cy")
	var turns []string
	for range 7 {
		if next, ok := list.Move(&rota, &rota, list.Front, list.Back); ok {
			turns = append(turns, next)
		}
	}
	fmt.Fprintln(w, "\nCircular: three people share seven shifts\n ", turns)
}

// undo moves edits between two stacks.
func undo(w io.Writer) {
	var done, undone list.List[string]
	fmt.Fprintln(w, "\nUndo history")
	for _, key := range []string{"one", "two", "three", "UNDO", "UNDO", "REDO", "four", "REDO"} {
		switch key {
		case "UNDO":
			list.Move(&done, &undone, list.Back, list.Back)
		case "REDO":
			list.Move(&undone, &done, list.Back, list.Back)
		default:
			done.PushBack(key)
			undone.Clear()
		}
		fmt.Fprintf(w, "  %-5s  %v\n", key, slices.Collect(done.All()))
	}
}

func bounded(w io.Writer) error {
	var l list.List[int]
	var refused []int
	for i := 1; i <= 7; i++ {
		if _, err := l.PushCapped(list.Back, 5, list.Refuse, i); errors.Is(err, list.ErrFull) {
			refused = append(refused, i)
		} else if err != nil {
			return err
		}
	}
	fmt.Fprintln(w, "\nBounded: 1 to 7 arrive, with room for five\n  keeps", slices.Collect(l.All()), "and refuses", refused)
	return nil
}

func evicting(w io.Writer) error {
	var l list.List[int]
	dropped, err := l.PushCapped(list.Back, 5, list.DropOldest, 1, 2, 3, 4, 5, 6, 7)
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "\nEvicting: the same, but the oldest make way\n  keeps", slices.Collect(l.All()), "and drops the first", dropped)
	return nil
}

func priority(w io.Writer) error {
	var tasks zset.Set[string, int]
	for task, urgency := range map[string]int{"tidy the desk": 1, "put out the fire": 9, "answer the phone": 5} {
		if _, err := tasks.Add(task, urgency); err != nil {
			return err
		}
	}
	fmt.Fprintln(w, "\nPriority: the most urgent first")
	for tasks.Len() > 0 {
		task, urgency, _ := tasks.PopMax()
		fmt.Fprintf(w, "  %d  %s\n", urgency, task)
	}
	return nil
}

// workers hands jobs to three goroutines, and collects what they make of them.
func workers(w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	for range 3 {
		wg.Go(func() { stop(work(ctx, db)) }) // one that fails stops the rest
	}

	jobs := []string{"ant", "bee", "cat", "dog", "eel"}
	if _, err := db.RPush("jobs", jobs...); err != nil {
		return err
	}
	var results []string
	for range jobs {
		_, result, err := db.BLPop(ctx, "results")
		if err != nil {
			return errors.Join(err, context.Cause(ctx))
		}
		results = append(results, result)
	}
	slices.Sort(results) // they finish in any order
	fmt.Fprintln(w, "\nBlocking: three workers wait for jobs\n ", jobs, "become", results)
	return nil
}

// work does jobs until ctx ends, and sleeps while there are none. A job is lost
// if its worker dies: durable.go shows how to get it back.
func work(ctx context.Context, db *keyspace.DB) error {
	for {
		_, job, err := db.BLPop(ctx, "jobs")
		if err != nil {
			return err
		}
		if _, err := db.RPush("results", strings.ToUpper(job)); err != nil {
			return err
		}
	}
}
