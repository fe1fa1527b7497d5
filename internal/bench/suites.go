package main

// A group declares rows that share fixtures. It builds them lazily, so that a
// filtered run pays only for its rows, and they are freed when it returns.
type group func(*bench)

var allSuites = []string{"targets"}

var suites = map[string][]group{
	"targets": {
		sized(zsetRows, million), sized(zsetRows, thousand),
		sized(tableRows, thousand), sized(tableRows, million), intersectionRow,
		sized(listRows, thousand), sized(listRows, million),
		denseBitmapRows, realBitmapRows, geoRows,
		sized(stringRows, thousand), sized(stringRows, million),
		sized(overheadRows, thousand), sized(overheadRows, million),
		memoryRows, releaseRows, allocationRows},
}

func sized(rows func(*bench, size), s size) group {
	return func(b *bench) { rows(b, s) }
}
