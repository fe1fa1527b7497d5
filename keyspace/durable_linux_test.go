package keyspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestARealDiskFillsAndHeals(t *testing.T) {
	for _, mode := range []keyspace.SyncMode{keyspace.SyncAlways, keyspace.SyncEverySecond} {
		dir, value := t.TempDir(), strings.Repeat("v", 1000)
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4m"); err != nil {
			t.Skip("cannot mount a small file system: ", err)
		}
		t.Cleanup(func() { check(syscall.Unmount(dir, 0)) })
		ballast := filepath.Join(dir, "ballast")
		check(os.WriteFile(ballast, make([]byte, 5<<19), 0o600))

		db := openDB(t, dir, keyspace.Options{Sync: mode})
		n, err := 0, error(nil)
		for ; err == nil; n++ {
			err = db.Set(name("k", n), value, 0)
		}
		n--
		wantErr(t, "Set", err, keyspace.ErrDiskFull)
		wantErr(t, "Set", err, syscall.ENOSPC)
		wantErr(t, "Compact", db.Compact(), keyspace.ErrDiskFull)
		if equal(t, "keys", must(db.DBSize()), n); n < 1200 {
			t.Errorf("only %d values of 1,000 bytes fit in 1.5 MiB", n)
		}
		check(db.Close())

		db = openDB(t, dir, keyspace.Options{Sync: mode})
		wantErr(t, "Set", db.Set("large", strings.Repeat(value, 500), 0), keyspace.ErrDiskFull)
		check(errors.Join(os.Remove(ballast), db.Set("after", value, 0), db.Compact(), db.Close()))
		equal(t, "keys", must(openDB(t, dir, keyspace.Options{}).DBSize()), n+1)
	}
}
