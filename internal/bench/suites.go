package main

import "slices"

// A group declares rows that share fixtures. It builds them lazily, so that a
// filtered run pays only for its rows, and they are freed when it returns.
type group = func(*bench)

var allSuites = []string{"targets", "scale", "cache"}

var suites = map[string][]group{
	"targets": slices.Concat(
		over(zsetRows, million, thousand),
		over(tableRows, thousand, million),
		[]group{intersectionRow},
		over(listRows, thousand, million),
		[]group{denseBitmapRows, realBitmapRows, geoRows},
		over(stringRows, thousand, million),
		over(overheadRows, thousand, million),
		[]group{memoryRows, releaseRows, allocationRows},
	),
	"scale": append(over(scaleRows, containers...), expiryRow, collectorRow, editRows),
	"cache": {hitRateRows, snapshotRows},
}

// over returns a group of rows for each subject.
func over[T any](rows func(*bench, T), subjects ...T) []group {
	return generate(len(subjects), func(i int) group { return func(b *bench) { rows(b, subjects[i]) } })
}
