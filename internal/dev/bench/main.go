// Command bench measures cinnabar beside other Go libraries, Redis and Valkey,
// and prints a Markdown table of the figures and their targets.
//
//	go run . [-suite targets,scale,wide,cache] [-run REGEXP] [-data DIR]
//
// The suites are:
//   - targets: the speed, memory and allocation targets
//   - scale: pauses, growth and the collector at 10M elements
//   - wide: every command and method at three sizes, and unusual inputs
//   - cache: hit rates and snapshots
//
// It starts redis-server and valkey-server on loopback if they are on the PATH.
// A missed target is only reported. The exit status is 1 if a row fails to run,
// or if a peer's answers differ from ours.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime/pprof"
	"strings"
)

const defaultDataDir = "../../../../shared/data"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := &bench{out: os.Stdout}
	suite := flag.String("suite", "targets", "comma-separated `names` among targets, scale, wide and cache, or all")
	pattern := flag.String("run", "", "run only the rows whose name matches this `regexp`")
	profile := flag.String("cpuprofile", "", "write a CPU profile to `file`; timed loops carry the label entrant=NAME")
	flag.StringVar(&b.dataDir, "data", defaultDataDir, "`folder` of the real cities and bitmaps")
	flag.IntVar(&b.rounds, "rounds", 5, "timed rounds in a row")
	flag.IntVar(&b.shrink, "shrink", 1, "divide sizes by `n`, to check that the rows run")
	flag.BoolVar(&b.alone, "alone", false, "start no server")
	flag.BoolVar(&b.patient, "patient", false, "give every round to the wide suite's slowest rows too")
	flag.BoolVar(&b.noPrefetch, "noprefetch", false, "stop the servers fetching pipelined keys before they start to time a command")
	flag.Parse()

	var err error
	if b.filter, err = regexp.Compile(*pattern); err != nil {
		return err
	}
	if b.rounds < 1 || b.shrink < 1 {
		return fmt.Errorf("-rounds %d and -shrink %d must both be positive", b.rounds, b.shrink)
	}
	if *profile != "" {
		f, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if *suite == "all" {
		return b.runSuites(allSuites)
	}
	return b.runSuites(strings.Split(*suite, ","))
}
