// Inspect lists the keys in a DB's directory or in a snapshot, and changes
// neither. With -json it prints their contents too, one key to a line.
//
//	inspect [-json] [-match PATTERN] PATH
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/cinnabar/cinnabar/keyspace"
)

func main() {
	asJSON := flag.Bool("json", false, "print each key with its contents, as a line of JSON")
	match := flag.String("match", "*", "print only the keys that match this glob `pattern`")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 {
		log.Fatal("usage: inspect [-json] [-match PATTERN] DIRECTORY|SNAPSHOT")
	}
	out := bufio.NewWriter(os.Stdout)
	if err := errors.Join(run(out, flag.Arg(0), *match, *asJSON), out.Flush()); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, path, match string, asJSON bool) error {
	load := keyspace.LoadFile
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		load = keyspace.LoadDir
	}
	db, err := load(path, keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	// The clock stands still in a transaction, so nothing expires half way.
	return db.ViewAll(func(tx *keyspace.Tx) error {
		keys, err := tx.Keys(match)
		if err != nil {
			return err
		}
		slices.Sort(keys)
		if asJSON {
			return printJSON(w, tx, keys)
		}
		return printTable(w, tx, keys)
	})
}

// A summary is what every type has.
type summary struct {
	Key      text   `json:"key"`
	Type     string `json:"type"`
	Length   int    `json:"length"` // in elements, or a string's bytes
	Memory   int64  `json:"memory"`
	Deadline string `json:"deadline,omitzero"`
	Contents any    `json:"contents"`
}

func summarize(tx *keyspace.Tx, key string) (summary, reader, error) {
	typ, err := tx.Type(key)
	if err != nil {
		return summary{}, reader{}, err
	}
	r, ok := readers[typ]
	if !ok {
		return summary{}, reader{}, fmt.Errorf("cannot read the %v at %q", typ, key)
	}
	length, lengthErr := r.length(tx, key)
	memory, _, memoryErr := tx.MemoryUsage(key)
	deadline, _, err := tx.ExpireTime(key)
	return summary{Key: text(key), Type: typ.String(), Length: length, Memory: memory, Deadline: timestamp(deadline)}, r, errors.Join(lengthErr, memoryErr, err)
}

func printTable(w io.Writer, tx *keyspace.Tx, keys []string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TYPE\tLENGTH\tMEMORY\tDEADLINE\tKEY")
	for _, key := range keys {
		s, _, err := summarize(tx, key)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%q\n", s.Type, s.Length, s.Memory, cmp.Or(s.Deadline, "none"), key)
	}
	return table.Flush()
}

func printJSON(w io.Writer, tx *keyspace.Tx, keys []string) error {
	lines := json.NewEncoder(w)
	for _, key := range keys {
		s, r, err := summarize(tx, key)
		if err == nil {
			s.Contents, err = r.contents(tx, key)
		}
		if err == nil {
			err = lines.Encode(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
