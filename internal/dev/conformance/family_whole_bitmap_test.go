package conformance

import (
	"reflect"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
)

var _ = register(family{
	commands: map[string]command{
		"GETBITMAP": func(s keyspace.Store, a *args) reply {
			b, ok, err := s.GetBitmap(a.str())
			if !ok {
				return unless(err, nil)
			}
			return string(b.Bytes())
		},
		"SETBITMAP": func(s keyspace.Store, a *args) reply {
			key := a.str()
			b, err := bitmap.FromBytes(a.str())
			return unless(err, status(s.SetBitmap(key, b, 0)))
		},
	},
	scripts: map[string]string{
		"GETBITMAP": `return redis.call('GET', ARGV[2])`,
		"SETBITMAP": `return redis.call('SET', ARGV[2], ARGV[3])`,
	},
	arguments: map[reflect.Type]func(*caller) any{
		reflect.TypeFor[*bitmap.Bitmap](): func(c *caller) any {
			b := new(bitmap.Bitmap)
			b.SetBit(either(c, c.Uint32N(1<<10), 1<<32-1), true)
			return either(c, b, b, nil)
		},
	},
})
