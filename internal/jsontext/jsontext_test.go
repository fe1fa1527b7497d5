package jsontext_test

import (
	"encoding/json"
	"testing"

	"github.com/cinnabar/cinnabar/internal/jsontext"
)

func TestCheckRejectsJustTheStringsThatJSONChanges(t *testing.T) {
	type name string
	for _, s := range []string{"", "plain", "\x00", "深圳", "\ufffd", "\xff", "a\xc3", "\xed\xa0\x80"} {
		data, err := json.Marshal(s)
		if err != nil {
			t.Fatal(err)
		}
		var back string
		if err := json.Unmarshal(data, &back); err != nil {
			t.Fatal(err)
		}
		for _, err := range []error{jsontext.Check(s), jsontext.Check(name(s)), jsontext.Check[any](s)} {
			if (err == nil) != (back == s) {
				t.Errorf("%q comes back as %q, but Check gives %v", s, back, err)
			}
		}
	}
}

func TestCheckAcceptsOtherTypes(t *testing.T) {
	for _, v := range []any{nil, 1, 2.5, []byte{0xff}} {
		if err := jsontext.Check(v); err != nil {
			t.Errorf("Check(%v) = %v", v, err)
		}
	}
}
