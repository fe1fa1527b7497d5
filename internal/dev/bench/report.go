package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

var peerModules = regexp.MustCompile(`bytedance|deque|golang-set|kelindar/bitmap|/rtree|/orb|go-cache|otter|fastcache|roaring|buntdb|pebble|badger|bbolt|goqite`)

func (b *bench) printHeader() {
	fmt.Fprintf(b.out, "%s, %d cores, %s/%s, %s.\n\n", processor(), runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
	var peers []string
	for _, s := range b.servers {
		peers = append(peers, s.name+" "+s.version)
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range info.Deps {
			if peerModules.MatchString(m.Path) {
				peers = append(peers, strings.TrimPrefix(m.Path, "github.com/")+" "+m.Version)
			}
		}
	}
	fmt.Fprintf(b.out, "Peers: %s.\n\n", strings.Join(peers, ", "))
	fmt.Fprintf(b.out, "A ratio above 1 favors cinnabar; for times it is the median of %d interleaved rounds. ", b.rounds)
	fmt.Fprint(b.out, "Servers count at their own time for a command, with no network.\n")
	if b.shrink > 1 {
		fmt.Fprintf(b.out, "\n**Sizes are up to %d times smaller than the rows say, so the figures mean little.**\n", b.shrink)
	}
}

func (b *bench) printHeading(suite string) {
	fmt.Fprintf(b.out, "\n## %s\n\n", suite)
	b.printCells("Work", "cinnabar", "Peers", "Ratio", "Target", "Met")
	fmt.Fprintln(b.out, "|---|--:|---|---|---|---|")
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		return string(m[1])
	}
	return "Unknown processor"
}

func (b *bench) printResult(name string, r result) {
	var figures, ratios, targets []string
	judged, shortfall := false, 0.0
	judge := func(s series) string {
		if s.goal.shortfall == nil {
			return "none"
		}
		judged = true
		by := s.goal.shortfall(r.ours.figures, s.figures)
		if shortfall = max(shortfall, by); by <= 1 {
			return s.goal.text
		}
		return "**" + s.goal.text + "**"
	}
	for _, p := range r.peers {
		figures = append(figures, p.name+" "+r.unit(median(p.figures)))
		ratio := medianRatio(r.ours.figures, p.figures)
		if r.higherIsBetter {
			ratio = 1 / ratio
		}
		ratios = append(ratios, threeDigits(ratio)+"×")
		targets = append(targets, judge(p))
	}
	if r.ours.goal.shortfall != nil {
		targets = []string{judge(r.ours)}
	}
	if distinct := slices.Compact(slices.Clone(targets)); len(distinct) == 1 {
		targets = distinct
	}
	verdict := ""
	switch {
	case shortfall > 1:
		b.misses = append(b.misses, standing{name: name, figure: shortfall})
		verdict = "**no**"
	case judged:
		b.met++
		verdict = "yes"
	}
	if len(r.remarks) > 0 {
		name += " (" + strings.Join(r.remarks, "; ") + ")"
	}
	b.printCells(name, r.unit(median(r.ours.figures)),
		strings.Join(figures, ", "), strings.Join(ratios, ", "), strings.Join(targets, ", "), verdict)
}

func (b *bench) printCells(cells ...string) {
	fmt.Fprintf(b.out, "| %s |\n", strings.Join(cells, " | "))
}

// note adds a sentence below the table, once.
func (b *bench) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(b.notes, text) {
		b.notes = append(b.notes, text)
	}
}
