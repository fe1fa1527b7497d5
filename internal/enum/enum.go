// Package enum gives the values of an enumeration names, for logs and JSON.
package enum

import (
	"fmt"
	"reflect"
	"strings"
)

// Names has each value's name at its index. A value that is unused has "".
type Names[E ~uint8] []string

// Of returns the names that String gives the values from 0 to last.
func Of[E interface {
	~uint8
	fmt.Stringer
}](last E) (names Names[E]) {
	for i := range int(last) + 1 {
		names = append(names, E(i).String())
	}
	return names
}

func (n Names[E]) known(e E) bool { return int(e) < len(n) && n[e] != "" }

// String returns e's name, or its type and number if it has none.
func (n Names[E]) String(e E) string {
	if !n.known(e) {
		return fmt.Sprintf("%s(%d)", reflect.TypeFor[E]().Name(), uint8(e))
	}
	return n[e]
}

// Marshal returns e's name, and fails if it has none.
func (n Names[E]) Marshal(e E) ([]byte, error) {
	if !n.known(e) {
		return nil, fmt.Errorf("unknown %v %d", reflect.TypeFor[E](), uint8(e))
	}
	return []byte(n[e]), nil
}

// Unmarshal sets *e to the value that text names, in upper or lower case.
func (n Names[E]) Unmarshal(e *E, text []byte) error {
	var choices []string
	for i, name := range n {
		if name == "" {
			continue
		}
		if strings.EqualFold(name, string(text)) {
			*e = E(i)
			return nil
		}
		choices = append(choices, name)
	}
	return fmt.Errorf("unknown %v %.40q: want one of %q", reflect.TypeFor[E](), text, choices)
}
