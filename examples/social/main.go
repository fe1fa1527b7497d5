// Social builds a small social network in a keyspace: follows and timelines (in
// follows.go), likes, tags, unique visitors, and deny and allow lists.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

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

	for _, part := range []func(io.Writer, *keyspace.DB) error{follows, friends, timeline, likes, tags, visitors, access} {
		if err := part(w, db); err != nil {
			return err
		}
	}
	return nil
}

func follows(w io.Writer, db *keyspace.DB) error {
	fmt.Fprintln(w, "Follows, oldest first")
	at := time.Now().Add(-time.Hour)
	for _, f := range []struct {
		fan   string
		stars []string
	}{
		{"ana", []string{"bo", "cy"}},
		{"eve", []string{"ana"}},
		{"bo", []string{"ana", "cy", "dee"}},
		{"cy", []string{"dee", "eve"}},
		{"dee", []string{"ana"}},
	} {
		at = at.Add(time.Minute)
		for _, star := range f.stars {
			if err := follow(db, f.fan, star, at); err != nil {
				return err
			}
		}
		fmt.Fprintf(w, "  %s follows %v\n", f.fan, f.stars)
	}
	return nil
}

func friends(w io.Writer, db *keyspace.DB) error {
	newest, err := db.ZRevRange(followersKey("ana"), 0, 9)
	if err != nil {
		return err
	}
	both, err := mutuals(db, "ana")
	if err != nil {
		return err
	}
	strangers, err := mayKnow(db, "ana")
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "\nana's page")
	fmt.Fprintln(w, "  followers, newest first:", names(newest))
	fmt.Fprintln(w, "  mutual follows:", names(both))
	for _, z := range strangers {
		fmt.Fprintf(w, "  she may know %s, followed by %.0f of those she follows\n", z.Member, z.Score)
	}
	return nil
}

func timeline(w io.Writer, db *keyspace.DB) error {
	for i := range 5 {
		if err := post(db, "bo", fmt.Sprint("post ", i+1)); err != nil {
			return err
		}
	}
	posts, err := db.LRange(timelineKey("ana"), 0, -1)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  bo posts 5 times, and her timeline keeps %q\n", posts)
	return nil
}

func likes(w io.Writer, db *keyspace.DB) error {
	fmt.Fprintln(w, "\nLikes")
	for _, user := range []string{"ana", "cy", "ana"} {
		added, err := db.SAdd("likes:post:5", user)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %s likes post 5; counted: %t\n", user, added == 1)
	}
	n, err := db.SCard("likes:post:5")
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  post 5 has %d likes\n", n)
	return nil
}

func tags(w io.Writer, db *keyspace.DB) error {
	fmt.Fprintln(w, "\nTags")
	for _, t := range []struct {
		tag   string
		posts []string
	}{{"food", []string{"1", "2", "4"}}, {"travel", []string{"2", "3", "4", "5"}}} {
		if _, err := db.SAdd("tag:"+t.tag, t.posts...); err != nil {
			return err
		}
		fmt.Fprintf(w, "  #%s is on posts %v\n", t.tag, t.posts)
	}
	posts, err := db.SInter("tag:food", "tag:travel")
	if err != nil {
		return err
	}
	slices.Sort(posts) // a set has no order
	fmt.Fprintln(w, "  a search for both finds", posts)
	return nil
}

func visitors(w io.Writer, db *keyspace.DB) error {
	views := []string{"ana", "bo", "ana", "cy", "bo", "ana"}
	key := "visitors:" + time.Now().UTC().Format(time.DateOnly)
	if _, err := db.SAdd(key, views...); err != nil {
		return err
	}
	if _, err := db.Expire(key, 48*time.Hour); err != nil {
		return err
	}
	unique, err := db.SCard(key)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\nVisitors today\n  views by %v are %d unique visitors\n", views, unique)
	return nil
}

func access(w io.Writer, db *keyspace.DB) error {
	if _, err := db.SAdd("beta:allow", "ana", "eve"); err != nil {
		return err
	}
	if _, err := db.SAdd("beta:deny", "eve"); err != nil {
		return err
	}
	fmt.Fprintln(w, "\nA beta allows ana and eve, and then denies eve")
	for _, user := range []string{"ana", "bo", "eve"} {
		ok, err := admitted(db, user)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %s gets in: %t\n", user, ok)
	}
	return nil
}

// admitted lets the deny list win, and admits nobody on an error.
func admitted(db *keyspace.DB, user string) (bool, error) {
	if denied, err := db.SIsMember("beta:deny", user); denied || err != nil {
		return false, err
	}
	return db.SIsMember("beta:allow", user)
}

func names(members []keyspace.Z) []string {
	names := make([]string, len(members))
	for i, z := range members {
		names[i] = z.Member
	}
	return names
}
