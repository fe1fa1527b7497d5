package main

import (
	"maps"
	"slices"
)

// A group declares rows that share fixtures. It builds them lazily, so that a
// filtered run pays only for its rows, and they are freed when it returns.
type group = func(*bench)

var fullRun = []string{"speed", "bounded", "durable", "memory", "commands", "packed", "layers", "pauses", "untuned"}

var suites = map[string][]group{
	"speed": slices.Concat(
		over(zsetRows, million, thousand),
		over(tableRows, thousand, million),
		[]group{intersectionRow},
		over(listRows, thousand, million),
		[]group{denseBitmapRows, thinBitmapRow, realBitmapRows, geoRows, regionRows},
		over(stringRows, thousand, million),
		over(overheadRows, thousand, million),
		[]group{cacheHitRow},
	),
	"bounded":    over(boundedRows, policies...),
	"durable":    {durableWriteRows, durableReadRow, snapshotRow, reopenRows, logSizeRows, queueRows},
	"memory":     append(over(sketchMemoryRow, ten, thousand, million), shapeRows, randomShapeRows, memoryRows, streamMemoryRows, releaseRows, allocationRows),
	"commands":   commandSuite(),
	"packed":     packedSuite(),
	"layers":     {layerRows, backlogRows},
	"pauses":     slices.Concat([]group{collectorRow, expiryRows, snapshotPauseRows, compactionPauseRows, editRows}, over(scaleRows, keyContainers...)),
	"untuned":    untunedSuite(),
	"structures": structureSuite(),
	"hits":       {hitRateRows},
}

func suiteNames() []string { return slices.Sorted(maps.Keys(suites)) }

var (
	families = []family{
		stringFamily, hashFamily, expiringHashFamily, listFamily, sortFamily, setFamily, expiringSetFamily, zsetFamily, tiedFamily, geoFamily, streamFamily, sketchFamily,
	}
	structures = []structure{zsetStructure, tiedStructure, setStructure, hashmapStructure, listStructure, bitmapStructure, geoStructure}
)

func commandSuite() []group {
	sizes := []size{ten, hundred, thousand, million}
	groups := over(keyRows, sizes...)
	for _, f := range families {
		groups = append(groups, over(f.rows, sizes...)...)
	}
	return append(groups, over(publishRow, 1, 100)...)
}

func untunedSuite() (groups []group) {
	for _, f := range untunedFamilies {
		groups = append(groups, over(f.rows, ten, untunedSize)...)
	}
	return slices.Concat(groups, over(untunedBoardRows, untunedBoards...), []group{integerBoardRows, skewedKeyRows, cityRows})
}

func structureSuite() (groups []group) {
	for _, s := range structures {
		groups = append(groups, over(s.rows, ten, thousand, million)...)
	}
	return append(groups, over(scaleRows, standaloneContainers...)...)
}

// over returns a group of rows for each subject.
func over[T any](rows func(*bench, T), subjects ...T) []group {
	return generate(len(subjects), func(i int) group { return func(b *bench) { rows(b, subjects[i]) } })
}
