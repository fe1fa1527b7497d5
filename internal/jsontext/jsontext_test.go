package jsontext_test

import (
	"testing"
	"unicode/utf8"

	"github.com/cinnabar/cinnabar/internal/jsontext"
)

func TestMarshalRefusesJustTheStringsThatJSONChanges(t *testing.T) {
	for _, s := range []string{"", "plain", "\x00", "深圳", "\ufffd", `\ufffd`, `\`, "\xff", "\\\xff", "a\xc3", "\xed\xa0\x80"} {
		for _, v := range []any{s, struct{ Nested []string }{[]string{s}}, map[string]int{s: 1}} {
			if _, err := jsontext.Marshal(v); (err == nil) != utf8.ValidString(s) {
				t.Errorf("Marshal(%#v): error is %v", v, err)
			}
		}
	}
}
