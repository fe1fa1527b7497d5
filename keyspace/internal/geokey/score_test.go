package geokey_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace/internal/geokey"
)

const maxLat = 85.05112878

func TestScoresMatchRedis(t *testing.T) {
	file, err := os.Open("testdata/redis.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil || len(rows) == 0 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	number := func(s string) float64 {
		f, err := strconv.ParseFloat(s, 64)
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	above := geokey.Decode(number(rows[0][2]))
	for _, row := range rows {
		score, position := number(row[2]), geo.Point{Lng: number(row[3]), Lat: number(row[4])}
		if row[0] != "" {
			if got, err := geokey.Encode(geo.Point{Lng: number(row[0]), Lat: number(row[1])}); got != score || err != nil {
				t.Errorf("%v: Encode = %.0f, %v", row, got, err)
			}
		}
		if got := geokey.Decode(score); got != position {
			t.Errorf("%v: Decode = %v", row, got)
		}
		if got := geokey.Hash(score); got != row[5] {
			t.Errorf("%v: Hash = %s", row, got)
		}
		if got := fmt.Sprintf("%.4f", geokey.Distance(position, above)); got != row[6] {
			t.Errorf("%v: Distance = %s", row, got)
		}
		above = position
	}
}

func TestLimits(t *testing.T) {
	for _, p := range []geo.Point{{Lng: 180.0001}, {Lat: 85.0511288}, {Lat: -90}, {Lng: math.NaN()}, {Lat: math.Inf(1)}} {
		if _, err := geokey.Encode(p); !errors.Is(err, geo.ErrInvalidPoint) {
			t.Errorf("Encode(%v) gives %v", p, err)
		}
		for _, shape := range []geo.Shape{geo.Circle{Center: p}, geo.Box{Center: p}} {
			if err := geokey.Validate(shape); !errors.Is(err, geo.ErrInvalidPoint) || !errors.Is(err, geo.ErrInvalidShape) {
				t.Errorf("Validate(%#v) = %v", shape, err)
			}
		}
	}
	if err := geokey.Decode(math.NaN()).Validate(); err != nil {
		t.Errorf("Decode(NaN): %v", err)
	}
}
