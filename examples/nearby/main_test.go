package main

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/geo"
)

func TestStory(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	// A degree of latitude is 111.2263 km, and one of longitude here 102.7 km.
	for _, want := range []string{
		"longitude 113.92, latitude 22.54\n",
		"Guangzhou is 94.3 km away\n",
		"Within 25 km:\n  Nanshan   0.0 km\n  Airport  15.9 km\n  Luohu    21.6 km\n\n",
		"10s  ORDER goes to ana, 1.1 km away\n",
		"30s  ORDER goes to cy, 0.6 km away\n",
		"70s  ORDER goes to dee, 4.4 km away\n",
		"75s  ORDER waits",
		"90s  ORDER goes to ana, 2.2 km away\n",
		"campus   Center, for 3\n",
		"airport  Outskirts, for 8\n",
		"island   Outskirts, for 8\n",
		"lake     no delivery\n",
		"Luohu    no delivery\n",
		"Center has [campus]\n",
		"Outskirts has [airport campus island]\n",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &out)
		}
	}
}

func TestBadReportDoesNotKeepACourierFresh(t *testing.T) {
	var f fleet
	start := time.Unix(0, 0)
	if err := f.report("ana", geo.Point{}, start); err != nil {
		t.Fatal(err)
	}
	if err := f.report("ana", geo.Point{Lat: 91}, start.Add(time.Second)); !errors.Is(err, geo.ErrInvalidPoint) {
		t.Errorf("report: %v, want ErrInvalidPoint", err)
	}
	if hit, err := f.dispatch(geo.Point{}, start.Add(staleAfter)); !errors.Is(err, errNoCourier) {
		t.Errorf("dispatch: %v, %v; want errNoCourier", hit, err)
	}
}
