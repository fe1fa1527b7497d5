//go:build !linux

package vfs

import "os"

// Only Linux is relied on to keep a mapping, writes and syncs in step.
func mapFile(*os.File, int64) []byte { return nil }
func unmap([]byte) error             { return nil }

func syncData(f *os.File) error { return f.Sync() }
