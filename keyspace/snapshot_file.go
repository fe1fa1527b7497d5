package keyspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

// SaveFile is [DB.Save] to a file, or to where a symbolic link points. One DB
// at a time may save to a path.
//
// Only its owner can read the file, and it is replaced atomically and durably:
// a failure or a kill at any moment leaves the previous snapshot whole. On
// Windows the file has its folder's permissions, the system does not promise
// that the rename is atomic or durable, and it fails while the old file is open.
func (db *DB) SaveFile(path string) error {
	db.savingFile.Lock() // so that an older snapshot never replaces a newer one
	defer db.savingFile.Unlock()
	dir, name, err := followLinks(path)
	if err == nil {
		prefix := partialPrefix(name)
		removeLeftovers(dir, prefix)
		_, err = vfs.Publish(vfs.OS, filepath.Join(dir, fmt.Sprint(prefix, rand.Uint32())), func(w io.Writer) (string, error) {
			return filepath.Join(dir, name), db.Save(w)
		})
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return nil
}

// followLinks finds the file that path leads to, which need not exist. It cleans
// no path before resolving it, since ".." after a link is not the link's folder.
func followLinks(path string) (dir, name string, err error) {
	for range 255 {
		dir, name = filepath.Split(path)
		if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
			return "", "", err
		}
		if path, err = os.Readlink(filepath.Join(dir, name)); err != nil {
			return dir, name, nil // it is no link; using it will show any other fault
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", "", errors.New("too many links")
}

// partialPrefix starts the name of a file that will replace name. It stays
// short, since name may be as long as the file system allows.
func partialPrefix(name string) string {
	if len(name) > 2*sha256.Size {
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return "." + name + ".partial-"
}

// removeLeftovers deletes what killed saves have left. Failing to is no reason
// not to save.
func removeLeftovers(dir, prefix string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if digits, ok := strings.CutPrefix(file.Name(), prefix); ok && digits != "" && strings.Trim(digits, "0123456789") == "" {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

// LoadFile is [Load] from a file. A missing one is [io/fs.ErrNotExist].
func LoadFile(path string, opts Options) (*DB, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	db, err := Load(f, opts)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	return db, nil
}
