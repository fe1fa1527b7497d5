package remote

import (
	"bytes"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
)

// A bitmap travels as its length and the pieces of this many bytes that have a
// bit set, so that a sparse one is dense only on the server.
const pieceLen = 4096

var getPieces = readScript(`
if redis.call('exists', KEYS[1]) == 0 then return false end
local reply, from = {redis.call('strlen', KEYS[1])}, 0
while true do
	local bit = redis.call('bitpos', KEYS[1], 1, from)
	if bit < 0 then return reply end
	from = math.floor(bit / 8)
	reply[#reply + 1] = {from, redis.call('getrange', KEYS[1], from, from + ARGV[1] - 1)}
	from = from + ARGV[1]
end`)

// GetBitmap is [keyspace.Commands.GetBitmap].
func (c *Client) GetBitmap(key string) (b *bitmap.Bitmap, ok bool, err error) {
	reply, err := c.eval(getPieces, key).arg(pieceLen).array()
	if len(reply) == 0 {
		return nil, false, err
	}
	b = new(bitmap.Bitmap)
	for _, piece := range convert(reply[1:], as[[]any]) {
		if _, err := b.WriteAt([]byte(at[string](piece, 1)), at[int64](piece, 0)); err != nil {
			return nil, false, err
		}
	}
	if err := b.Resize(int(at[int64](reply, 0))); err != nil {
		return nil, false, err
	}
	return b, true, nil
}

// setPieces takes a TTL or 0, the length, and then offsets and bytes in turn. It
// fails, if the server takes no string so long, before it has changed anything.
var setPieces = writeScript(`
local length = tonumber(ARGV[2])
if length > 0 then
	local probe = redis.pcall('getbit', KEYS[1], string.format('%.0f', length * 8 - 1))
	if type(probe) == 'table' and not probe.err:find('WRONGTYPE') then
		return redis.error_reply('ERR string exceeds maximum allowed size')
	end
end
if ARGV[1] == '0' then redis.call('set', KEYS[1], '') else redis.call('set', KEYS[1], '', 'px', ARGV[1]) end
if length > 0 then redis.call('setrange', KEYS[1], length - 1, '\0') end
for i = 3, #ARGV, 2 do redis.call('setrange', KEYS[1], ARGV[i], ARGV[i + 1]) end
return 1`)

// SetBitmap is [keyspace.Commands.SetBitmap], but a server allocates every byte.
func (c *Client) SetBitmap(key string, b *bitmap.Bitmap, ttl time.Duration) error {
	if b == nil {
		b = new(bitmap.Bitmap)
	}
	r := c.eval(setPieces, key).arg(roundUp(ttl, time.Millisecond), b.ByteLen()).check(dry.SetBitmap(key, nil, ttl))
	piece := make([]byte, pieceLen)
	for from := int64(0); from < int64(b.ByteLen()); from += pieceLen {
		bit, found := b.NextSet(uint32(from * 8))
		if !found {
			break
		}
		from = int64(bit / 8)
		n, _ := b.ReadAt(piece, from) // it fails only by ending
		r.arg(from, string(bytes.TrimRight(piece[:n], "\x00")))
	}
	return r.done()
}
