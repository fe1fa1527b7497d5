package list

import "github.com/cinnabar/cinnabar/internal/enum"

var (
	endNames      = enum.Names[End]{Front: "front", Back: "back"}
	overflowNames = enum.Names[Overflow]{Refuse: "refuse", DropOldest: "drop-oldest"}
)

// String returns "front" or "back".
func (e End) String() string { return endNames.String(e) }

// MarshalText returns the name that [End.String] does. An unknown value is an error.
func (e End) MarshalText() ([]byte, error) { return endNames.Marshal(e) }

// UnmarshalText reads the name that [End.String] returns, in either case.
func (e *End) UnmarshalText(text []byte) error { return endNames.Unmarshal(e, text) }

// String returns "refuse" or "drop-oldest".
func (o Overflow) String() string { return overflowNames.String(o) }

// MarshalText returns the name that [Overflow.String] does. An unknown value is an error.
func (o Overflow) MarshalText() ([]byte, error) { return overflowNames.Marshal(o) }

// UnmarshalText reads the name that [Overflow.String] returns, in either case.
func (o *Overflow) UnmarshalText(text []byte) error { return overflowNames.Unmarshal(o, text) }
