// Package jsontext keeps encoding/json from silently changing binary strings.
package jsontext

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Marshal is json.Marshal, but fails if any string in v is not valid UTF-8.
func Marshal(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	// json.Marshal puts this escape for a bad byte, and writes a real U+FFFD unescaped.
	for at := 0; err == nil; at += 2 {
		skip := bytes.IndexByte(data[min(at, len(data)):], '\\')
		if skip < 0 {
			return data, nil
		}
		if at += skip; bytes.HasPrefix(data[at:], []byte(`\ufffd`)) {
			err = fmt.Errorf("JSON cannot hold a string that is not valid UTF-8, after %#q", data[max(at-40, 0):at])
		}
	}
	return nil, err
}
