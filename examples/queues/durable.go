package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// A job is in exactly one of these lists, whenever the process dies.
const waitingKey, workingKey, doneKey = "waiting", "working", "done"

// durable works through the jobs in dir, of which there are n at first.
func durable(w io.Writer, dir string, n int) (err error) {
	db, err := keyspace.Open(dir, keyspace.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	if err := prepare(db, n); err != nil {
		return err
	}
	for {
		job, ok, err := db.LMove(waitingKey, workingKey, list.Front, list.Back)
		if !ok {
			return err
		}
		// The work goes here. It must be safe to repeat, since a kill may follow it.
		if _, _, err := db.LMove(workingKey, doneKey, list.Front, list.Back); err != nil {
			return err
		}
		fmt.Fprintln(w, "done:", job)
	}
}

// prepare fills a new queue, or puts back the job that a kill interrupted.
func prepare(db *keyspace.DB, n int) error {
	keys := []string{waitingKey, workingKey, doneKey}
	return db.Update(keys, func(tx *keyspace.Tx) error {
		found, err := tx.Exists(keys...)
		for job := 1; err == nil && found == 0 && job <= n; job++ {
			_, err = tx.RPush(waitingKey, strconv.Itoa(job))
		}
		if err == nil {
			_, _, err = tx.LMove(workingKey, waitingKey, list.Back, list.Front)
		}
		return err
	})
}
