package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

const timelineLength = 3

func followingKey(user string) string { return "following:" + user } // a set
func followersKey(user string) string { return "followers:" + user } // a sorted set, by time
func timelineKey(user string) string  { return "timeline:" + user }  // a list, newest first

// follow records both sides at once. Following again keeps the first time.
func follow(db *keyspace.DB, fan, star string, at time.Time) error {
	following, followers := followingKey(fan), followersKey(star)
	return db.Update([]string{following, followers}, func(tx *keyspace.Tx) error {
		if _, err := tx.SAdd(following, star); err != nil {
			return err
		}
		since := keyspace.Z{Member: fan, Score: float64(at.UnixMilli())}
		_, err := tx.ZAddWith(followers, keyspace.ZAddOptions{NX: true}, since)
		return err
	})
}

// mutuals returns those whom user follows and who follow back.
func mutuals(db *keyspace.DB, user string) ([]keyspace.Z, error) {
	return db.ZInter(followingKey(user), followersKey(user))
}

// mayKnow returns strangers to user, each scored by how many of the people whom
// user follows follow them, highest first.
func mayKnow(db *keyspace.DB, user string) ([]keyspace.Z, error) {
	friends, err := db.SMembers(followingKey(user))
	if err != nil || len(friends) == 0 {
		return nil, err
	}
	known := map[string]bool{user: true}
	var keys []string
	for _, friend := range friends {
		known[friend] = true
		keys = append(keys, followingKey(friend))
	}
	people, err := db.ZUnion(keys...) // a member of a plain set scores 1
	if err != nil {
		return nil, err
	}
	people = slices.DeleteFunc(people, func(z keyspace.Z) bool { return known[z.Member] })
	slices.SortStableFunc(people, func(a, b keyspace.Z) int { return cmp.Compare(b.Score, a.Score) })
	return people, nil
}

// post puts text on the timeline of each of author's followers.
func post(db *keyspace.DB, author, text string) error {
	followers, err := db.ZRange(followersKey(author), 0, -1)
	if err != nil {
		return err
	}
	for _, f := range followers {
		if _, err := db.LPushCapped(timelineKey(f.Member), timelineLength, list.DropOldest, text); err != nil {
			return err
		}
	}
	return nil
}
