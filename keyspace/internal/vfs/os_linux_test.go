package vfs

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
)

// A page past the end of its file raises the same signal as one that a full
// disk cannot back.
func TestAFaultInAMappingFallsBackToAWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	f, err := OS.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if f.Map(4096); f.(*osFile).mapped == nil {
		t.Skip("this file system maps no files")
	}
	if _, err := f.WriteAt([]byte("text"), 0); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); string(got) != "text" || debug.SetPanicOnFault(false) {
		t.Errorf("the file holds %q (%v), or faults still panic", got, err)
	}
}
