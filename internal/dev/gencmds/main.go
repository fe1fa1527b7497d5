// Command gencmds writes the interfaces of package keyspace, and the tables of
// docs/commands.md, from the methods of Commands and DB. Run it with
//
//	go generate ./keyspace
//
// A command's doc comment ends in "Cost: O(1). Redis: GET.". Every method of
// Commands goes into Cmds, and every method of DB that takes a context into
// BlockingCmds, unless it says "Redis: none.", since no server could run it.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range files {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the files that follow from the package in dir, by path.
func generate(dir string) (map[string][]byte, error) {
	methods, err := readMethods(dir)
	if err != nil {
		return nil, err
	}
	code, err := interfaces(methods)
	if err != nil {
		return nil, err
	}
	pagePath := filepath.Join(dir, "..", "docs", "commands.md")
	page, err := os.ReadFile(pagePath)
	if err != nil {
		return nil, err
	}
	if page, err = withTables(page, methods); err != nil {
		return nil, fmt.Errorf("%s: %w", pagePath, err)
	}
	return map[string][]byte{filepath.Join(dir, "cmds.go"): code, pagePath: page}, nil
}
