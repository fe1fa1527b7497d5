// Ratelimit sends the same bursts of requests to three limiters, each set to
// four a second: a fixed window, a sliding window and a leaky bucket. Each has
// a key for each user, which expires when the user goes quiet.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	limit  = 4
	window = time.Second
)

type limiter func(db *keyspace.DB, user string) (keyspace.Allowance, error)

// fixedWindow is a counter that expires a window after its first request.
func fixedWindow(db *keyspace.DB, user string) (keyspace.Allowance, error) {
	key := "fixed:" + user
	n, err := db.IncrByWith(key, 1, keyspace.IncrOptions{TTLIfNew: window})
	if err != nil {
		return keyspace.Allowance{}, err
	}
	if n <= limit {
		return keyspace.Allowance{Allowed: true, Remaining: limit - int(n)}, nil
	}
	wait, _, err := db.TTL(key)
	return keyspace.Allowance{RetryAfter: wait}, err
}

func slidingWindow(db *keyspace.DB, user string) (keyspace.Allowance, error) {
	return db.SlidingWindow("sliding:"+user, limit, window)
}

func leakyBucket(db *keyspace.DB, user string) (keyspace.Allowance, error) {
	return db.LeakyBucket("bucket:"+user, limit, window/limit)
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	const columns = "%-5s  %-20s  %-20s  %s\n"
	fmt.Fprintf(w, "The limit is %d a second. A request is allowed (#) or refused (.).\n\n", limit)
	fmt.Fprintf(w, columns, "time", "fixed window", "sliding window", "leaky bucket")
	start := time.Now()
	for _, burst := range []struct {
		at       time.Duration
		requests int
	}{{0, 1}, {800 * time.Millisecond, 6}, {1200 * time.Millisecond, 6}, {1700 * time.Millisecond, 6}} {
		time.Sleep(time.Until(start.Add(burst.at)))
		row := []any{fmt.Sprintf("%.1fs", burst.at.Seconds())}
		for _, allow := range []limiter{fixedWindow, slidingWindow, leakyBucket} {
			cell, err := send(db, allow, burst.requests)
			if err != nil {
				return err
			}
			row = append(row, cell)
		}
		fmt.Fprintf(w, columns, row...)
	}
	fmt.Fprint(w, `
The fixed window is one counter, but lets a double burst through as it resets.
The sliding window never allows over 4 in any second, and stores 4 timestamps.
The leaky bucket is one number too: it allows a burst, and then a steady drip.
`)
	return nil
}

// send makes n requests at once, and draws the answers.
func send(db *keyspace.DB, allow limiter, n int) (string, error) {
	var marks strings.Builder
	var advice string
	for range n {
		answer, err := allow(db, "ana")
		if err != nil {
			return "", err
		}
		if answer.Allowed {
			marks.WriteByte('#')
		} else {
			marks.WriteByte('.')
			advice = fmt.Sprintf(" wait %.2fs", answer.RetryAfter.Seconds())
		}
	}
	return marks.String() + advice, nil
}
