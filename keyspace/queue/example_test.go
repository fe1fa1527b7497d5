package queue_test

import (
	"context"
	"fmt"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/queue"
)

type Email struct{ To, Subject string }

func Example() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	mail, _ := queue.New(db, "mail", queue.Options[Email]{Lease: time.Minute, MaxAttempts: 5})

	for range 2 { // the id makes these one job
		_, _ = mail.EnqueueWith(Email{"ana@example.com", "Welcome"}, queue.EnqueueOptions{ID: "welcome:ana"})
	}

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	_ = mail.Work(ctx, 4, func(_ context.Context, job *queue.Job[Email]) error {
		fmt.Println(job.Payload.Subject, "to", job.Payload.To)
		stop()
		return nil
	})
	fmt.Println(mail.Counts())
	// Output:
	// Welcome to ana@example.com
	// {0 0 0 0} <nil>
}
