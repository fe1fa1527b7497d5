// Package jsontext keeps encoding/json from silently changing binary strings.
package jsontext

import (
	"fmt"
	"reflect"
	"unicode/utf8"
)

// Check returns an error if v is a string that is not valid UTF-8, whose bad
// bytes encoding/json would replace.
func Check[T any](v T) error {
	if r := reflect.ValueOf(v); r.Kind() == reflect.String && !utf8.ValidString(r.String()) {
		return fmt.Errorf("JSON cannot hold %.40q, which is not valid UTF-8", r.String())
	}
	return nil
}
