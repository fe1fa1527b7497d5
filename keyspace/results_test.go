package keyspace_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A text that nobody has read is overwritten where it lies, so every way to read one must prevent that, or copy.
func TestAResultOutlivesEveryOverwrite(t *testing.T) {
	const text = "the first value"
	first := func(s string, _ bool, err error) string { return must(s, err) }
	field := func(fields []keyspace.Field) string {
		for _, f := range fields {
			if f.Name == "f" {
				return f.Value
			}
		}
		return ""
	}
	reads := map[string]func(c *keyspace.Commands) string{
		"Get":      func(c *keyspace.Commands) string { return first(c.Get("k")) },
		"GetRange": func(c *keyspace.Commands) string { return must(c.GetRange("k", 0, -1)) },
		"GetEx":    func(c *keyspace.Commands) string { return first(c.GetEx("k", time.Hour)) },
		"GetSet":   func(c *keyspace.Commands) string { return first(c.GetSet("k", strings.ToUpper(text))) },
		"GetDel":   func(c *keyspace.Commands) string { return first(c.GetDel("k")) },
		"MGet":     func(c *keyspace.Commands) string { return must(c.MGet("k", "other"))[0].Value },
		"HGet":     func(c *keyspace.Commands) string { return first(c.HGet("h", "f")) },
		"HMGet":    func(c *keyspace.Commands) string { return must(c.HMGet("h", "f", "0"))[0].Value },
		"HGetEx":   func(c *keyspace.Commands) string { return must(c.HGetEx("h", time.Hour, "f"))[0].Value },
		"HGetDel":  func(c *keyspace.Commands) string { return must(c.HGetDel("h", "f"))[0].Value },
		"HGetAll":  func(c *keyspace.Commands) string { return field(must(c.HGetAll("h"))) },
		"HRand":    func(c *keyspace.Commands) string { return field(must(c.HRandFieldCount("h", 1000))) },
		"HScan": func(c *keyspace.Commands) string {
			fields, _ := must2(c.HScan("h", 0, keyspace.ScanOptions{Count: 1000}))
			return field(fields)
		},
	}
	overwrite := func(c *keyspace.Commands, with string) error {
		return errors.Join(c.Set("k", with, time.Hour), c.HSetEx("h", time.Hour, keyspace.Field{Name: "f", Value: with}))
	}
	for how, read := range reads {
		for _, others := range []int{1, 600} {
			for _, inTx := range []bool{false, true} {
				db := must(keyspace.New(keyspace.Options{}))
				for i := range others {
					must(db.HSet("h", keyspace.Field{Name: name("", i)}))
				}
				check(overwrite(&db.Commands, text))
				var got string
				if !inTx {
					got = read(&db.Commands)
				} else {
					check(db.UpdateAll(func(tx *keyspace.Tx) error { got = read(&tx.Commands); return nil }))
				}
				for _, with := range []string{"THE NEXT VALUES", "short", "12345678", text + " and more"} {
					if check(overwrite(&db.Commands, with)); got != text {
						t.Fatalf("%s beside %d fields (in a Tx: %t) gave what is now %q", how, others, inTx, got)
					}
				}
			}
		}
	}
}

func TestARollbackRestoresATextThatWasOverwrittenInPlace(t *testing.T) {
	for _, text := range []string{"the first value", strings.Repeat("long ", 200)} {
		db := must(keyspace.New(keyspace.Options{}))
		for i := range 600 {
			must(db.HSet("h", keyspace.Field{Name: name("", i), Value: text}))
		}
		check(db.Set("k", text, 0))
		_ = db.UpdateAll(func(tx *keyspace.Tx) error {
			check(tx.Set("k", strings.ToUpper(text), 0))
			must(tx.HSet("h", keyspace.Field{Name: "7", Value: strings.ToUpper(text)}))
			return errors.New("undo it")
		})
		equal(t, "the string", get(&db.Commands, "k"), text)
		equal(t, "the field", must(db.HMGet("h", "7"))[0].Value, text)
	}
}

func TestAStringThatLooksLikeANumberComesBackAsItWentIn(t *testing.T) {
	db := must(keyspace.New(keyspace.Options{}))
	for _, text := range []string{"0", "-1", "007", "-0", "+1", " 1", "9223372036854775807", "9223372036854775808", "-9223372036854775808"} {
		check(db.Set("k", text, 0))
		equal(t, "Get", get(&db.Commands, "k"), text)
		equal(t, "StrLen", must(db.StrLen("k")), len(text))
		must(db.Append("k", "x"))
		equal(t, "Get after Append", get(&db.Commands, "k"), text+"x")
	}
}
