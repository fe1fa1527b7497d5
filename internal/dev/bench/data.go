package main

import (
	"archive/zip"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
)

// lacks reports whether a data file is missing, and notes it if so.
func (b *bench) lacks(file string) bool {
	_, err := os.Stat(filepath.Join(b.dataDir, file))
	if errors.Is(err, fs.ErrNotExist) {
		b.note("**%s is not in the -data folder, so its rows use generated data.**", file)
		return true
	}
	check(err)
	return false
}

// cities returns the real cities, or as many generated ones.
func (b *bench) cities() []keyspace.Place {
	const file, realCount = "cities.csv.gz", 171_075
	n := b.n(realCount)
	if b.lacks(file) {
		regions := generate(n/200, func(int) geo.Point { return b.near(geo.Point{Lat: 10}, 340, 120) })
		return generate(n, func(i int) keyspace.Place {
			return keyspace.Place{Member: key(i), Point: b.near(regions[i%len(regions)], 3, 2)}
		})
	}
	f := must(os.Open(filepath.Join(b.dataDir, file)))
	defer f.Close()
	records := must(csv.NewReader(must(gzip.NewReader(f))).ReadAll())[1:]
	return generate(min(n, len(records)), func(i int) keyspace.Place {
		name, lng, lat := records[i][0], records[i][2], records[i][3]
		return keyspace.Place{
			Member: name + " " + strconv.Itoa(i), // names repeat
			Point:  geo.Point{Lng: must(strconv.ParseFloat(lng, 64)), Lat: must(strconv.ParseFloat(lat, 64))},
		}
	})
}

// near returns a random point in a box of so many degrees around center.
func (b *bench) near(center geo.Point, width, height float64) geo.Point {
	return geo.Point{Lng: center.Lng + (b.rand.Float64()-0.5)*width, Lat: center.Lat + (b.rand.Float64()-0.5)*height}
}

// offsetSets returns the sorted offsets of each bitmap in a real data set, or
// of generated ones.
func (b *bench) offsetSets(name string) [][]uint32 {
	file, n := name+".zip", max(200/b.shrink, 4)
	if b.lacks(file) {
		return generate(n, func(int) []uint32 {
			offsets := generate(1<<b.rand.IntN(15), func(int) uint32 { return b.rand.Uint32N(1 << 22) })
			slices.Sort(offsets)
			return offsets
		})
	}
	archive := must(zip.OpenReader(filepath.Join(b.dataDir, file)))
	defer archive.Close()
	return generate(min(n, len(archive.File)), func(i int) []uint32 {
		fields := strings.Split(strings.TrimSpace(string(must(fs.ReadFile(archive, archive.File[i].Name)))), ",")
		return generate(len(fields), func(j int) uint32 { return uint32(must(strconv.ParseUint(fields[j], 10, 32))) })
	})
}
