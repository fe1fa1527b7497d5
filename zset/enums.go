package zset

import "github.com/cinnabar/cinnabar/internal/enum"

var (
	outcomeNames   = enum.Names[Outcome]{Skipped: "skipped", Unchanged: "unchanged", Changed: "changed", Added: "added"}
	aggregateNames = enum.Names[Aggregate]{Sum: "sum", Min: "min", Max: "max"}
)

// String returns the outcome's name in lower case.
func (o Outcome) String() string { return outcomeNames.String(o) }

// MarshalText returns the name that [Outcome.String] does. An unknown value is an error.
func (o Outcome) MarshalText() ([]byte, error) { return outcomeNames.Marshal(o) }

// UnmarshalText reads the name that [Outcome.String] returns, in either case.
func (o *Outcome) UnmarshalText(text []byte) error { return outcomeNames.Unmarshal(o, text) }

// String returns "sum", "min" or "max".
func (a Aggregate) String() string { return aggregateNames.String(a) }

// MarshalText returns the name that [Aggregate.String] does. An unknown value is an error.
func (a Aggregate) MarshalText() ([]byte, error) { return aggregateNames.Marshal(a) }

// UnmarshalText reads the name that [Aggregate.String] returns, in either case.
func (a *Aggregate) UnmarshalText(text []byte) error { return aggregateNames.Unmarshal(a, text) }
