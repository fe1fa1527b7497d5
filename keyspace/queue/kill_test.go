package queue_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/queue"
)

const (
	victimEnv = "QUEUE_TEST_VICTIM" // the first job, the end of the jobs, and the folder
	producers = 8
	deadlyJob = 7 // it ends the process each time
)

func alwaysFails(n int) bool { return n%500 == 1 }

func openDurable(dir string) (*keyspace.DB, *queue.Queue[int]) {
	db := must(keyspace.Open(dir, keyspace.Options{}))
	return db, must(queue.New(db, "jobs", queue.Options[int]{
		Lease: 200 * time.Millisecond, MaxAttempts: 3, Backoff: func(int) time.Duration { return 0 }, OnError: func(error) {},
	}))
}

// victim is the process that is killed. It prints each job that it has enqueued
// or done, and ends by itself when no job is left.
func victim(task string) {
	parts := strings.SplitN(task, " ", 3)
	first, end := must(strconv.Atoi(parts[0])), must(strconv.Atoi(parts[1]))
	db, q := openDurable(parts[2])
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		var wg sync.WaitGroup
		for p := range producers {
			wg.Go(func() {
				for n := first + p; n < end; n += producers {
					must(q.Enqueue(n))
					fmt.Println("enqueued", n)
				}
			})
		}
		wg.Wait()
		for c := must(q.Counts()); c != (counts{Dead: c.Dead}); c = must(q.Counts()) {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	_ = q.Work(ctx, 16, func(_ context.Context, j *queue.Job[int]) error {
		if j.Payload == deadlyJob {
			os.Exit(3)
		} else if alwaysFails(j.Payload) {
			return errors.New("failed")
		}
		fmt.Println("done", j.Payload)
		return nil
	})
	check(db.Close())
}

func TestNoJobIsLostWhenItsProcessIsKilled(t *testing.T) {
	jobs, kills := 2000, 5
	if *long {
		jobs, kills = 100_000, 50
	}
	dir, enqueued, done := t.TempDir(), map[int]bool{}, map[int]int{}
	// Each run starts past any job that the last may have enqueued, so that none is
	// enqueued twice, which would hide a loss.
	next, killed := 0, 0
	for finished := false; !finished; {
		end := next + jobs - len(enqueued)
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), fmt.Sprintf("%s=%d %d %s", victimEnv, next, end, dir))
		var stderr strings.Builder
		cmd.Stderr = &stderr
		lines, killAt := bufio.NewScanner(must(cmd.StdoutPipe())), (killed+1)*jobs/(kills+2)
		check(cmd.Start())
		for alive := true; lines.Scan(); {
			event, number, _ := strings.Cut(lines.Text(), " ")
			if n := must(strconv.Atoi(number)); event == "done" {
				done[n]++
			} else {
				enqueued[n] = true
			}
			if alive && killed < kills && len(enqueued) >= killAt {
				_ = cmd.Process.Kill() // the deadly job may have been quicker
				alive, killed = false, killed+1
			}
		}
		finished, next = cmd.Wait() == nil, max(end, next)
		if stderr.Len() > 0 {
			t.Fatal(stderr.String())
		}
	}

	db, q := openDurable(dir)
	closing(t, db)
	dead, repeated := map[int]bool{}, 0
	for _, letter := range must(q.DeadLetters(0, -1)) {
		dead[letter.Payload] = must(q.Discard(letter.ID))
	}
	for n := range enqueued {
		if done[n] == 0 && !dead[n] {
			t.Errorf("job %d is lost", n)
		}
		repeated += max(done[n]-1, 0)
	}
	noKeysAreLeft(t, db)
	t.Logf("%d jobs, %d kills, %d dead, %d repeats", len(enqueued), killed, len(dead), repeated)
	if len(enqueued) < jobs || killed < kills || len(dead) > jobs/10 {
		t.Errorf("want %d jobs and %d kills, and few dead", jobs, kills)
	}
}
