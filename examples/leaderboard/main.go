// Leaderboard ranks players in a standalone sorted set: the top few, one
// player's place and the players around them. Of two players with equal points,
// the one who got there first ranks higher.
package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"math"
	"os"

	"github.com/cinnabar/cinnabar/zset"
)

// A sorted set breaks ties by name. To break them by arrival, a score holds the
// points and then ten digits that count down with each award. That takes int64
// scores: a float64 would round the last digits away.
const (
	maxAwards = 10_000_000_000
	maxPoints = math.MaxInt64/maxAwards - 1
)

var errRange = errors.New("award is out of range")

// A board belongs to one goroutine. To share one, put it behind a sync.RWMutex.
type board struct {
	scores zset.Set[string, int64]
	awards int64
}

type row struct {
	place  int // from 1
	player string
	points int64
}

// award adds to a player's points.
func (b *board) award(player string, points int64) error {
	score, _ := b.scores.Score(player)
	had := score / maxAwards
	if points <= 0 || points > maxPoints-had || b.awards == maxAwards {
		return fmt.Errorf("%d points to %s: %w", points, player, errRange)
	}
	b.awards++
	_, err := b.scores.Add(player, (had+points)*maxAwards+(maxAwards-b.awards))
	return err
}

func (b *board) top(n int) []row {
	if n <= 0 {
		return nil // a stop of -1 would mean the last player
	}
	return b.rows(b.scores.RevRange(0, n-1))
}

// around returns a player's row and up to n on either side.
func (b *board) around(player string, n int) []row {
	return b.rows(b.scores.RevAround(player, n))
}

func (b *board) rows(players iter.Seq2[string, int64]) []row {
	var rows []row
	for player, score := range players {
		rank, _ := b.scores.RevRank(player)
		rows = append(rows, row{rank + 1, player, score / maxAwards})
	}
	return rows
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	var b board
	for i := range int64(100_000) {
		if err := b.award(fmt.Sprint("player", i+1), 10*(i+1)); err != nil {
			return err
		}
	}
	fmt.Fprintf(w, "%d players have from 10 to 1000000 points. Then, in this order:\n", b.scores.Len())
	for _, win := range []struct {
		player string
		points int64
	}{{"ana", 2_000_000}, {"mei", 2_500_000}, {"zoe", 2_500_000}, {"ana", 500_000}, {"bo", 420_005}} {
		if err := b.award(win.player, win.points); err != nil {
			return err
		}
		fmt.Fprintf(w, "  %s wins %d\n", win.player, win.points)
	}

	fmt.Fprintln(w, "\nThe top five. In a tie, whoever got there first is ahead:")
	printRows(w, b.top(5))

	if rank, ok := b.scores.RevRank("bo"); ok {
		fmt.Fprintf(w, "\nbo is number %d of %d:\n", rank+1, b.scores.Len())
		printRows(w, b.around("bo", 2))
	}
	return nil
}

func printRows(w io.Writer, rows []row) {
	for _, r := range rows {
		fmt.Fprintf(w, "%7d. %-12s %8d\n", r.place, r.player, r.points)
	}
}
