// Scheduler runs jobs when they are due, from a queue on disk. The queue retries
// a job that fails, and recovers one whose process dies. A plain sorted set of
// times then ends trial memberships in order.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/queue"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	dir, err := os.MkdirTemp("", "scheduler")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := story{w, time.Now()}
	fmt.Fprintf(w, "Three jobs, each with %d attempts and a lease of %v\n", options.MaxAttempts, options.Lease)
	if err := process(ctx, dir, s.crash); err != nil {
		return err
	}
	return process(ctx, dir, s.restart)
}

var options = queue.Options[string]{
	Lease:       800 * time.Millisecond,
	MaxAttempts: 3,
	Backoff:     func(attempt int) time.Duration { return 100 * time.Millisecond << attempt },
}

// process stands for one run of a program.
func process(ctx context.Context, dir string, body func(context.Context, *keyspace.DB, *queue.Queue[string]) error) error {
	db, err := keyspace.Open(dir, keyspace.Options{})
	if err != nil {
		return err
	}
	jobs, err := queue.New(db, "jobs", options)
	if err == nil {
		err = body(ctx, db, jobs)
	}
	return errors.Join(err, db.Close())
}

type story struct {
	w     io.Writer
	start time.Time
}

func (s story) tell(job *queue.Job[string], outcome any) {
	fmt.Fprintf(s.w, "  %.1fs  %-12s  attempt %d: %v\n", time.Since(s.start).Seconds(), job.Payload, job.Attempt, outcome)
}

// crash schedules the jobs, and ends in the middle of the first.
func (s story) crash(ctx context.Context, _ *keyspace.DB, jobs *queue.Queue[string]) error {
	for i, task := range []string{"resize photo", "call webhook", "send email"} {
		if _, err := jobs.EnqueueWith(task, queue.EnqueueOptions{Delay: time.Duration(i+1) * 100 * time.Millisecond}); err != nil {
			return err
		}
	}
	job, err := jobs.Claim(ctx)
	if err == nil {
		s.tell(job, "the process dies")
	}
	return err
}

// restart works until the job that was cut short has been done. A real program
// works until it is told to stop.
func (s story) restart(ctx context.Context, db *keyspace.DB, jobs *queue.Queue[string]) error {
	working, stop := context.WithCancel(ctx)
	defer stop()
	err := jobs.Work(working, 1, func(_ context.Context, job *queue.Job[string]) error {
		if job.Payload == "call webhook" || job.Payload == "send email" && job.Attempt == 1 {
			s.tell(job, "no answer")
			return errors.New("no answer")
		}
		if s.tell(job, "done"); job.Payload == "resize photo" {
			stop()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		return err
	}
	letters, err := jobs.DeadLetters(0, -1)
	if err != nil {
		return err
	}
	for _, letter := range letters {
		fmt.Fprintf(s.w, "  given up: %s (%s)\n", letter.Payload, letter.Reason)
	}
	return trials(ctx, s.w, db)
}

func trials(ctx context.Context, w io.Writer, db *keyspace.DB) error {
	start := time.Now()
	fmt.Fprintln(w, "\nTrials: ana's lasts 0.3s, bo's 0.2s and cy's 0.1s, but bo subscribes")
	started, err := db.ZAdd("trials",
		keyspace.DueAt("ana", start.Add(300*time.Millisecond)),
		keyspace.DueAt("bo", start.Add(200*time.Millisecond)),
		keyspace.DueAt("cy", start.Add(100*time.Millisecond)))
	if err != nil {
		return err
	}
	subscribed, err := db.ZRem("trials", "bo")
	if err != nil {
		return err
	}
	for range started - subscribed {
		ended, err := db.BZPopDue(ctx, "trials")
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %.1fs  %s's trial runs out\n", time.Since(start).Seconds(), ended.Member)
	}
	return nil
}
