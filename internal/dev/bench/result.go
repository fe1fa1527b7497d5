package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A result is one row's figures.
type result struct {
	unit           unit
	ours           series // its goal, if any, is a limit on the figure itself
	peers          []series
	remarks        []string
	higherIsBetter bool
}

func (r result) noting(format string, args ...any) result {
	r.remarks = append(slices.Clip(r.remarks), fmt.Sprintf(format, args...))
	return r
}

// A series is one entrant's figure in each round.
type series struct {
	name    string
	goal    goal
	figures []float64
}

func single(name string, g goal, figure float64) series {
	return series{name, g, []float64{figure}}
}

// A goal is a target. The zero goal is none.
type goal struct {
	text string
	// shortfall is how many times better our figure has to be. Up to 1, the goal is met.
	shortfall func(ours, peer []float64) float64
}

// times wants the peer's figure to be at least ratio times ours.
func times(ratio float64) goal {
	return goal{fmt.Sprintf("%g×", ratio), func(ours, peer []float64) float64 { return ratio / medianRatio(ours, peer) }}
}

// atMost wants our own figure to stay within limit.
func atMost(limit float64, u unit) goal {
	return goal{"≤ " + u(limit), func(ours, _ []float64) float64 {
		if median(ours) == 0 {
			return 0
		}
		return median(ours) / limit
	}}
}

// noLower wants our figure to be at least the peer's.
var noLower = goal{"1×", func(ours, peer []float64) float64 { return median(peer) / median(ours) }}

// slowerBy lets us take ns longer than the peer, or that share of its time.
func slowerBy(ns, share float64) goal {
	text := "≤ +" + nanoseconds(ns)
	if share > 0 {
		text += " or " + percent(share)
	}
	return goal{text, func(ours, peer []float64) float64 {
		base, extra := median(peer), medianOf(ours, peer, func(o, p float64) float64 { return o - p })
		return (base + extra) / (base + max(ns, share*base))
	}}
}

func medianRatio(ours, peer []float64) float64 {
	return medianOf(ours, peer, func(o, p float64) float64 { return p / o })
}

// medianOf compares round with round, so that a slow spell affects both sides.
func medianOf(ours, peer []float64, compare func(ours, peer float64) float64) float64 {
	each := make([]float64, len(ours))
	for i := range each {
		each[i] = compare(ours[i], peer[i])
	}
	return median(each)
}

func median(figures []float64) float64 {
	s := slices.Sorted(slices.Values(figures))
	return (s[(len(s)-1)/2] + s[len(s)/2]) / 2
}

// A unit formats a figure.
type unit func(float64) string

func nanoseconds(ns float64) string { return scaled(ns, 1000, "ns", "µs", "ms", "s") }
func byteCount(n float64) string    { return scaled(n, 1024, "B", "KiB", "MiB", "GiB") }
func percent(share float64) string  { return threeDigits(100*share) + "%" }

func scaled(v, step float64, names ...string) string {
	for math.Abs(v) >= step && len(names) > 1 {
		v, names = v/step, names[1:]
	}
	return threeDigits(v) + " " + names[0]
}

func threeDigits(v float64) string {
	if math.Abs(v) >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
