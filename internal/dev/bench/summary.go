package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// A standing is the one figure by which a row is ranked in a summary.
type standing struct {
	name   string
	size   size // of a command's key
	figure float64
}

func byFigure(x, y standing) int { return cmp.Compare(x.figure, y.figure) }

// tally notes how a command stands against the faster server.
func (b *bench) tally(name string, s size, r result) result {
	if len(r.peers) > 0 {
		ratios := generate(len(r.peers), func(i int) float64 { return medianRatio(r.ours.figures, r.peers[i].figures) })
		b.commands = append(b.commands, standing{name, s, slices.Min(ratios)})
	}
	return r
}

func (b *bench) printCommandSummary() {
	if len(b.commands) == 0 {
		return
	}
	fmt.Fprint(b.out, "\nThe commands above, beside the faster server. The target is none under 1×, and a median of 3×.\n\n")
	fmt.Fprint(b.out, "| Elements | Rows | Under 1× | Median | Worst |\n|---|--:|--:|--:|--:|\n")
	line := func(label string, rows []standing) {
		ratios := generate(len(rows), func(i int) float64 { return rows[i].figure })
		under := each(func(ratio float64) int { return count(ratio < 1) })(ratios)
		b.printCells(label, strconv.Itoa(len(rows)), strconv.Itoa(under), threeDigits(median(ratios))+"×", threeDigits(slices.Min(ratios))+"×")
	}
	bySize := map[size][]standing{}
	for _, c := range b.commands {
		bySize[c.size] = append(bySize[c.size], c)
	}
	for _, s := range slices.Sorted(maps.Keys(bySize)) {
		line(s.String(), bySize[s])
	}
	line("all", b.commands)

	slices.SortStableFunc(b.commands, byFigure)
	b.printStandings("The slowest | Ratio", b.commands[:min(25, len(b.commands))])
}

func (b *bench) printStandings(heading string, rows []standing) {
	fmt.Fprintf(b.out, "\n| %s |\n|---|--:|\n", heading)
	for _, r := range rows {
		b.printCells(r.name, threeDigits(r.figure)+"×")
	}
}

func (b *bench) printFooter() {
	fmt.Fprintf(b.out, "\n## Summary\n\n%d rows: %d meet their targets, %d miss one (in bold), %d failed.\n", b.rows, b.met, len(b.misses), len(b.failures))
	for _, text := range b.notes {
		fmt.Fprintf(b.out, "\n%s\n", text)
	}
	if len(b.misses) > 0 {
		slices.SortStableFunc(b.misses, func(x, y standing) int { return byFigure(y, x) })
		b.printStandings("Missed | Short by", b.misses)
	}
}
