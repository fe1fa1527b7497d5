//go:build !linux

package testserver

import "os/exec"

// dieWithParent needs Linux's parent-death signal.
func dieWithParent(*exec.Cmd) {}
