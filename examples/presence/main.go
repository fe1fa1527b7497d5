// Presence knows who is online in a chat room. Each heartbeat renews a member's
// deadline, so those who fall silent leave by themselves, and a feed of events
// says when.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

const (
	room    = "online:lobby"
	timeout = time.Second
)

// heartbeat is one transaction, so that nobody is ever online without a deadline.
func heartbeat(db *keyspace.DB, user string) (joined bool, err error) {
	err = db.Update([]string{room}, func(tx *keyspace.Tx) error {
		added, err := tx.SAdd(room, user)
		if err != nil {
			return err
		}
		joined = added == 1
		_, err = tx.SExpire(room, timeout, user)
		return err
	})
	return joined, err
}

// nextToLeave waits until somebody's deadline passes.
func nextToLeave(ctx context.Context, feed keyspace.Feed) (string, error) {
	for {
		event, err := feed.Receive(ctx)
		if errors.Is(err, keyspace.ErrLagged) {
			return "somebody", nil // the set itself is always right
		}
		if err != nil || event.Kind == keyspace.EventElementExpired {
			return event.Element, err
		}
	}
}

func run(ctx context.Context, w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()
	feed, err := db.Events(keyspace.EventOptions{Match: "online:*"})
	if err != nil {
		return err
	}
	defer feed.Close()

	report := func(news string) (online []string, err error) {
		online, err = db.SMembers(room)
		slices.Sort(online)
		fmt.Fprintf(w, "  %-22s online: %v\n", news, online)
		return online, err
	}
	fmt.Fprintf(w, "A user is online for %v after each heartbeat\n", timeout)
	var online []string
	for _, user := range []string{"ana", "bo", "ana", "cy"} {
		joined, err := heartbeat(db, user)
		if err != nil {
			return err
		}
		news := user + " is still here"
		if joined {
			news = user + " joins"
		}
		if online, err = report(news); err != nil {
			return err
		}
		time.Sleep(timeout / 4)
	}
	for len(online) > 0 {
		user, err := nextToLeave(ctx, feed)
		if err != nil {
			return err
		}
		if online, err = report(user + " has gone silent"); err != nil {
			return err
		}
	}
	return nil
}
