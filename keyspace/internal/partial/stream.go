package partial

import "github.com/cinnabar/cinnabar/keyspace/internal/value"

// A StreamNeed is what a command needs of a stream, besides its length and its marks.
type StreamNeed struct {
	Ranges []value.StreamRange
	Groups bool // all of them, with their consumers and what they have pending

	Group   string
	Acks    []value.StreamID // whether Group has these pending
	Unread  int              // with Groups: so many of the entries that Group has yet to deliver
	Pending bool             // with Groups: the entries that Group has pending
}

// StreamAt returns the stream at a key of a *keyspace.Commands, or nil, and
// PutStream replaces it and keeps the deadline. Package keyspace sets them.
var (
	StreamAt  func(commands any, key string) *value.Stream
	PutStream func(commands any, key string, s *value.Stream) error
)
