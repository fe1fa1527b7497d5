// Scheduler runs jobs when they are due, from a sorted set of times. Its queue,
// in queue.go, retries a job that fails and recovers one whose worker dies. The
// same structure ends trial memberships in order.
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
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	if err := jobs(ctx, w, db); err != nil {
		return err
	}
	return trials(ctx, w, db)
}

func jobs(ctx context.Context, w io.Writer, db *keyspace.DB) error {
	start := time.Now()
	if err := errors.Join(
		schedule(db, "resize photo", start.Add(100*time.Millisecond)),
		schedule(db, "call webhook", start.Add(200*time.Millisecond)),
		schedule(db, "send email", start.Add(300*time.Millisecond)),
	); err != nil {
		return err
	}
	fmt.Fprintf(w, "Three jobs, each with %d attempts and a lease of %v\n", maxAttempts, lease)

	job, _, err := claim(ctx, db)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  %.1fs  worker A  %-12s  attempt 1: the worker dies\n", time.Since(start).Seconds(), job)

	// A real worker loops until ctx ends, and any number may run at once.
	for pending := 1; pending > 0; {
		job, attempt, err := claim(ctx, db)
		if err != nil {
			return err
		}
		failure := perform(job, attempt)
		outcome := "done"
		if failure != nil {
			outcome = failure.Error()
		}
		fmt.Fprintf(w, "  %.1fs  worker B  %-12s  attempt %d: %s\n", time.Since(start).Seconds(), job, attempt, outcome)
		if err := finish(db, job, attempt, failure == nil); err != nil {
			return err
		}
		if pending, err = db.ZCard(jobsKey); err != nil {
			return err
		}
	}

	failed, err := db.LRange(failedKey, 0, -1)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  given up: %q\n", failed)
	return nil
}

// perform stands for the real work.
func perform(job string, attempt int64) error {
	switch {
	case job == "call webhook":
		return errors.New("no answer")
	case job == "send email" && attempt == 1:
		return errors.New("mail server busy")
	}
	return nil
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
