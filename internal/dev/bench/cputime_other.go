//go:build !linux

package main

import "time"

var programStart = time.Now()

// These fall back on the wall clock, which also counts other programs.
func threadTime() time.Duration  { return time.Since(programStart) }
func processTime() time.Duration { return time.Since(programStart) }
