//go:build !linux

package main

import "time"

var programStart = time.Now()

// threadTime falls back on the wall clock, which also counts other programs.
func threadTime() time.Duration { return time.Since(programStart) }
