package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver that goqite is written for
	"maragu.dev/goqite"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/queue"
)

type email struct{ To, Subject string }

var welcome = email{"someone@example.com", "Welcome, and thank you for signing up"}

// A trip takes one job through a queue, and returns what it read of the payload.
type trip = func() (int, error)

func tripThrough(q *queue.Queue[email]) trip {
	return func() (int, error) {
		if _, err := q.Enqueue(welcome); err != nil {
			return 0, err
		}
		job, err := q.Claim(context.Background())
		if err != nil {
			return 0, err
		}
		return read(job.Payload.To), job.Ack()
	}
}

// goqiteSchema has the columns, the trigger and the index that goqite asks for.
const goqiteSchema = `
create table goqite (
	id text primary key default ('m_' || lower(hex(randomblob(16)))),
	created text not null default (NOW), updated text not null default (NOW), timeout text not null default (NOW),
	queue text not null, body blob not null, received integer not null default 0, priority integer not null default 0
) strict;
create trigger touch after update on goqite begin update goqite set updated = NOW where id = old.id; end;
create index by_age on goqite (queue, priority desc, created);`

// tripThroughGoqite uses one connection, as goqite advises, and syncs each commit.
func (b *bench) tripThroughGoqite(dir string) trip {
	db := must(sql.Open("sqlite3", filepath.Join(dir, "goqite.db")+"?_journal=WAL&_sync=FULL"))
	b.cleanups = append(b.cleanups, func() { db.Close() })
	db.SetMaxOpenConns(1)
	must(db.Exec(strings.ReplaceAll(goqiteSchema, "NOW", "strftime('%Y-%m-%dT%H:%M:%fZ')")))
	q, ctx := goqite.New(goqite.NewOpts{DB: db, Name: "mail", Timeout: time.Minute}), context.Background()
	return func() (int, error) {
		if err := q.Send(ctx, goqite.Message{Body: must(json.Marshal(welcome))}); err != nil {
			return 0, err
		}
		m, err := q.ReceiveAndWait(ctx, time.Millisecond)
		if err != nil {
			return 0, err
		}
		var e email
		err = errors.Join(json.Unmarshal(m.Body, &e), q.Delete(ctx, m.ID))
		return read(e.To), err
	}
}

// inWorkers shares the trips of a round among some goroutines.
func inWorkers(workers int, one trip) loop[struct{}] {
	return func(jobs []struct{}) (total int) {
		sums, errs := make([]int, workers), make([]error, workers)
		var wg sync.WaitGroup
		for w := range workers {
			wg.Go(func() {
				for i := w; i < len(jobs) && errs[w] == nil; i += workers {
					var n int
					n, errs[w] = one()
					sums[w] += n
				}
			})
		}
		wg.Wait()
		check(errors.Join(errs...))
		for _, sum := range sums {
			total += sum
		}
		return total
	}
}

func queueRows(b *bench) {
	for _, c := range []struct {
		workers int
		ratio   float64
	}{{1, 2}, {16, 10}} {
		b.row(fmt.Sprintf("queue on disk: enqueue, claim and ack, %d at once", c.workers), func() result {
			dir := must(os.MkdirTemp("", "cinnabar-bench"))
			db := must(keyspace.Open(filepath.Join(dir, "cinnabar"), keyspace.Options{}))
			peer := b.tripThroughGoqite(dir)
			b.cleanups = append(b.cleanups, func() { db.Close(); os.RemoveAll(dir) })
			ours := tripThrough(must(queue.New(db, "mail", queue.Options[email]{})))
			return newRace(b, repeats(max(320/b.shrink, 2)), inWorkers(c.workers, ours)).against("goqite", times(c.ratio), inWorkers(c.workers, peer)).run()
		})
	}
}

func backlogRows(b *bench) {
	b.compareBacklogs("in memory", func() keyspace.Store { return b.newDB(keyspace.Options{}) })
	if len(b.servers) > 0 {
		b.compareBacklogs("on "+b.servers[0].name, func() keyspace.Store { return b.connect(b.servers[0]) })
	}
}

// compareBacklogs times work beside a backlog of 100k, and beside none.
func (b *bench) compareBacklogs(where string, open func() keyspace.Store) {
	backlog, store := max(100_000/b.shrink, 2), sync.OnceValue(open)
	compare := func(start func(name string, backlog int) trip) result {
		return newRace(b, repeats(max(500/b.shrink, 2)), inWorkers(1, start("long", backlog))).
			against("no backlog", times(0.5), inWorkers(1, start("short", 0))).run()
	}
	b.row("queue "+where+": a job, with a backlog of 100k", func() result {
		return compare(func(name string, backlog int) trip {
			q := must(queue.New(store(), name, queue.Options[email]{}))
			inWorkers(8, func() (int, error) { return 0, err2(q.Enqueue(welcome)) })(make([]struct{}, backlog))
			return tripThrough(q)
		})
	})
	b.row("queue "+where+": an Update that pushes, pops and counts, with a backlog of 100k", func() result {
		return compare(func(name string, backlog int) trip {
			jobs, counts := name+" jobs", name+" counts"
			must(store().RPush(jobs, slices.Repeat([]string{"job"}, backlog)...))
			must(store().HSet(counts, generate(backlog, func(i int) keyspace.Field { return keyspace.Field{Name: fmt.Sprint(i)} })...))
			return func() (n int, err error) {
				err = store().Update([]string{jobs, counts}, func(tx *keyspace.Tx) error {
					pushed := err2(tx.RPush(jobs, "job"))
					job, _, err := tx.LPop(jobs)
					n = read(job)
					return errors.Join(pushed, err, err2(tx.HIncrBy(counts, job, 1)))
				})
				return n, err
			}
		})
	})
}
