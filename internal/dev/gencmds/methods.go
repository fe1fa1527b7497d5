package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A method is an exported method of Commands or DB that states its cost.
type method struct {
	name, signature string
	imports         []string // that the signature needs
	onDB            bool
	cost, redis     string
}

const noEquivalent = "none"

func (m method) inCmds() bool { return !m.onDB && m.redis != noEquivalent }

func (m method) inBlockingCmds() bool {
	return m.onDB && m.redis != noEquivalent && strings.HasPrefix(m.signature, "(ctx context.Context")
}

// A section is a heading and the methods under it.
type section struct {
	title string
	names *regexp.Regexp
}

// sections are in the manual's order. A method goes in the last that matches it.
var sections = []section{
	{"Keys", regexp.MustCompile(``)},
	{"Strings", regexp.MustCompile(`^(M?[GS]et|Incr|Decr|Str|Append|LCS|Digest|DelEx)|If[A-Z]`)},
	{"Bitmaps", regexp.MustCompile(`Bit`)},
	{"Hashes", regexp.MustCompile(`^H[A-Z]`)},
	{"Lists", regexp.MustCompile(`^B?[LR]M?[A-Z][a-z]`)},
	{"Sets", regexp.MustCompile(`^S[A-Z]`)},
	{"Sorted sets", regexp.MustCompile(`^B?Z[A-Z]`)},
	{"Geo", regexp.MustCompile(`^Geo`)},
	{"Streams", regexp.MustCompile(`^B?X[A-Z]`)},
	{"HyperLogLog", regexp.MustCompile(`^PF`)},
	{"Messages and events", regexp.MustCompile(`^(Publish|Subscribe|Events)`)},
	{"Delay queues and rate limits", regexp.MustCompile(`Due$|^SlidingWindow|^LeakyBucket`)},
	{"The whole database", regexp.MustCompile(`^(Update|View|Apply|Save|Stats|Sync|Compact|DBSize|FlushDB)`)},
}

// of returns the methods that belong in s.
func (s section) of(methods []method) []method {
	return slices.DeleteFunc(slices.Clone(methods), func(m method) bool {
		for _, other := range slices.Backward(sections) {
			if other.names.MatchString(m.name) {
				return other != s
			}
		}
		return true
	})
}

var costLine = regexp.MustCompile(`Cost: (.+)\. Redis: (.+)\.$`)

// readMethods returns the methods of the package in dir, in the order of its source.
func readMethods(dir string) (methods []method, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || filepath.Base(path) == "cmds.go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		found, err := methodsIn(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		methods = append(methods, found...)
	}
	return methods, nil
}

func methodsIn(file *ast.File) (methods []method, err error) {
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Recv == nil || !f.Name.IsExported() {
			continue
		}
		receiver := types.ExprString(f.Recv.List[0].Type)
		if receiver != "*Commands" && receiver != "*DB" {
			continue
		}
		m := method{name: f.Name.Name, signature: strings.TrimPrefix(types.ExprString(f.Type), "func"), onDB: receiver == "*DB"}
		stated := costLine.FindStringSubmatch(strings.Join(strings.Fields(f.Doc.Text()), " "))
		if stated == nil {
			if m.inCmds() || m.inBlockingCmds() {
				return nil, fmt.Errorf(`the doc comment of %s does not end in "Cost: ... Redis: ..."`, m.name)
			}
			continue
		}
		m.cost, m.redis = stated[1], stated[2]
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); strings.Contains(m.signature, path.Base(imported)+".") {
				m.imports = append(m.imports, imported)
			}
		}
		methods = append(methods, m)
	}
	return methods, nil
}
