package main

import (
	"context"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	jobsKey     = "jobs"     // a sorted set, by the time due
	attemptsKey = "attempts" // a hash of job to count
	failedKey   = "failed"   // a list of the jobs given up

	lease       = 800 * time.Millisecond // longer than any job should take
	firstRetry  = 200 * time.Millisecond // doubles each time
	maxAttempts = 3
)

// schedule adds a job, or moves the one of that name.
func schedule(db *keyspace.DB, job string, due time.Time) error {
	_, err := db.ZAdd(jobsKey, keyspace.DueAt(job, due))
	return err
}

// claim waits until a job is due. The job stays in the queue, and comes due
// again if finish is not called within the lease. So a job may run twice, and
// must be safe to repeat.
func claim(ctx context.Context, db *keyspace.DB) (job string, attempt int64, err error) {
	for {
		due, err := db.BZClaimDue(ctx, jobsKey, lease, 1)
		if err != nil {
			return "", 0, err
		}
		job = due[0].Member
		if attempt, err = db.HIncrBy(attemptsKey, job, 1); err != nil || attempt <= maxAttempts {
			return job, attempt, err
		}
		// Its last worker died too, and the job may be the cause.
		if err := finish(db, job, attempt, false); err != nil {
			return "", 0, err
		}
	}
}

// finish removes a job that succeeded. One that failed is put off, or given up
// after its last attempt.
func finish(db *keyspace.DB, job string, attempt int64, succeeded bool) error {
	if !succeeded && attempt < maxAttempts {
		// XX: a job that another worker has since finished stays finished.
		retry := keyspace.DueAt(job, time.Now().Add(firstRetry<<(attempt-1)))
		_, err := db.ZAddWith(jobsKey, keyspace.ZAddOptions{XX: true}, retry)
		return err
	}
	return db.Update([]string{jobsKey, attemptsKey, failedKey}, func(tx *keyspace.Tx) error {
		removed, err := tx.ZRem(jobsKey, job)
		if err != nil {
			return err
		}
		if removed > 0 && !succeeded {
			if _, err := tx.RPush(failedKey, job); err != nil {
				return err
			}
		}
		_, err = tx.HDel(attemptsKey, job)
		return err
	})
}
