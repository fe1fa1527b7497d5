package main

import "slices"

// A group declares rows that share fixtures. It builds them lazily, so that a
// filtered run pays only for its rows, and they are freed when it returns.
type group = func(*bench)

var allSuites = []string{"targets", "scale", "wide", "cache"}

var suites = map[string][]group{
	"targets": slices.Concat(
		over(zsetRows, million, thousand),
		over(tableRows, thousand, million),
		[]group{intersectionRow},
		over(listRows, thousand, million),
		[]group{denseBitmapRows, realBitmapRows, geoRows, regionRows},
		over(stringRows, thousand, million),
		over(overheadRows, thousand, million),
		[]group{shapeRows, randomShapeRows, memoryRows, releaseRows, allocationRows},
		[]group{cacheHitRow, queueRows},
	),
	"scale": append(over(scaleRows, containers...), expiryRow, collectorRow, editRows),
	"wide":  wideSuite(),
	"cache": {hitRateRows, snapshotRows},
}

var (
	families   = []family{stringFamily, hashFamily, expiringHashFamily, listFamily, setFamily, zsetFamily, tiedFamily, geoFamily}
	structures = []structure{zsetStructure, tiedStructure, setStructure, hashmapStructure, listStructure, bitmapStructure, geoStructure}
)

func wideSuite() []group {
	sizes := []size{ten, thousand, million}
	groups := over(keyRows, sizes...)
	for _, f := range families {
		groups = append(groups, over(f.rows, sizes...)...)
	}
	for _, s := range structures {
		groups = append(groups, over(s.rows, sizes...)...)
	}
	for _, f := range untunedFamilies {
		groups = append(groups, over(f.rows, ten, untunedSize)...)
	}
	groups = slices.Concat(groups, over(packedListRows, shortIDs, logLines), over(packedZSetRows, accountNames, tokens(100)))
	return slices.Concat(groups, over(untunedBoardRows, untunedBoards...), []group{integerBoardRows, thinBitmapRow, skewedKeyRows, cityRows, boundedRows})
}

// over returns a group of rows for each subject.
func over[T any](rows func(*bench, T), subjects ...T) []group {
	return generate(len(subjects), func(i int) group { return func(b *bench) { rows(b, subjects[i]) } })
}
