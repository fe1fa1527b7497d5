package keyspace

import "github.com/cinnabar/cinnabar/internal/enum"

var typeNames = enum.Of(TypeStream)

// MarshalText returns the name that [Type.String] does. An unknown value is an error.
func (t Type) MarshalText() ([]byte, error) { return typeNames.Marshal(t) }

// UnmarshalText reads the name that [Type.String] returns, in either case.
func (t *Type) UnmarshalText(text []byte) error { return typeNames.Unmarshal(t, text) }

var ttlStateNames = enum.Of(Expiring)

// MarshalText returns the name that [TTLState.String] does. An unknown value is an error.
func (s TTLState) MarshalText() ([]byte, error) { return ttlStateNames.Marshal(s) }

// UnmarshalText reads the name that [TTLState.String] returns, in either case.
func (s *TTLState) UnmarshalText(text []byte) error { return ttlStateNames.Unmarshal(s, text) }

var reasonNames = enum.Of(Evicted)

// MarshalText returns the name that [Reason.String] does. An unknown value is an error.
func (r Reason) MarshalText() ([]byte, error) { return reasonNames.Marshal(r) }

// UnmarshalText reads the name that [Reason.String] returns, in either case.
func (r *Reason) UnmarshalText(text []byte) error { return reasonNames.Unmarshal(r, text) }

var evictionNames = enum.Names[Eviction]{
	NoEviction: "noeviction", AllKeysLRU: "allkeys-lru", AllKeysLFU: "allkeys-lfu", VolatileLRU: "volatile-lru", VolatileLFU: "volatile-lfu",
}

// String returns the name that Redis gives the policy, such as "allkeys-lru".
func (e Eviction) String() string { return evictionNames.String(e) }

// MarshalText returns the name that [Eviction.String] does. An unknown value is an error.
func (e Eviction) MarshalText() ([]byte, error) { return evictionNames.Marshal(e) }

// UnmarshalText reads the name that [Eviction.String] returns, in either case.
func (e *Eviction) UnmarshalText(text []byte) error { return evictionNames.Unmarshal(e, text) }

var fieldOutcomeNames = enum.Names[FieldOutcome]{FieldMissing: "missing", FieldSkipped: "skipped", FieldUpdated: "updated", FieldDeleted: "deleted"}

// String returns "missing", "skipped", "updated" or "deleted".
func (o FieldOutcome) String() string { return fieldOutcomeNames.String(o) }

// MarshalText returns the name that [FieldOutcome.String] does. An unknown value is an error.
func (o FieldOutcome) MarshalText() ([]byte, error) { return fieldOutcomeNames.Marshal(o) }

// UnmarshalText reads the name that [FieldOutcome.String] returns, in either case.
func (o *FieldOutcome) UnmarshalText(text []byte) error { return fieldOutcomeNames.Unmarshal(o, text) }

var bitFieldActionNames = enum.Names[BitFieldAction]{BitFieldGet: "get", BitFieldSet: "set", BitFieldIncrBy: "incrby"}

// String returns "get", "set" or "incrby".
func (a BitFieldAction) String() string { return bitFieldActionNames.String(a) }

// MarshalText returns the name that [BitFieldAction.String] does. An unknown value is an error.
func (a BitFieldAction) MarshalText() ([]byte, error) { return bitFieldActionNames.Marshal(a) }

// UnmarshalText reads the name that [BitFieldAction.String] returns, in either case.
func (a *BitFieldAction) UnmarshalText(text []byte) error {
	return bitFieldActionNames.Unmarshal(a, text)
}

var bitFieldOverflowNames = enum.Names[BitFieldOverflow]{OverflowWrap: "wrap", OverflowSat: "sat", OverflowFail: "fail"}

// String returns "wrap", "sat" or "fail".
func (o BitFieldOverflow) String() string { return bitFieldOverflowNames.String(o) }

// MarshalText returns the name that [BitFieldOverflow.String] does. An unknown value is an error.
func (o BitFieldOverflow) MarshalText() ([]byte, error) { return bitFieldOverflowNames.Marshal(o) }

// UnmarshalText reads the name that [BitFieldOverflow.String] returns, in either case.
func (o *BitFieldOverflow) UnmarshalText(text []byte) error {
	return bitFieldOverflowNames.Unmarshal(o, text)
}

var sideNames = enum.Names[Side]{Before: "before", After: "after"}

// String returns "before" or "after".
func (s Side) String() string { return sideNames.String(s) }

// MarshalText returns the name that [Side.String] does. An unknown value is an error.
func (s Side) MarshalText() ([]byte, error) { return sideNames.Marshal(s) }

// UnmarshalText reads the name that [Side.String] returns, in either case.
func (s *Side) UnmarshalText(text []byte) error { return sideNames.Unmarshal(s, text) }

var zEndNames = enum.Names[ZEnd]{Lowest: "lowest", Highest: "highest"}

// String returns "lowest" or "highest".
func (e ZEnd) String() string { return zEndNames.String(e) }

// MarshalText returns the name that [ZEnd.String] does. An unknown value is an error.
func (e ZEnd) MarshalText() ([]byte, error) { return zEndNames.Marshal(e) }

// UnmarshalText reads the name that [ZEnd.String] returns, in either case.
func (e *ZEnd) UnmarshalText(text []byte) error { return zEndNames.Unmarshal(e, text) }

var geoOrderNames = enum.Names[GeoOrder]{Unordered: "unordered", NearestFirst: "nearest-first", FarthestFirst: "farthest-first"}

// String returns "unordered", "nearest-first" or "farthest-first".
func (o GeoOrder) String() string { return geoOrderNames.String(o) }

// MarshalText returns the name that [GeoOrder.String] does. An unknown value is an error.
func (o GeoOrder) MarshalText() ([]byte, error) { return geoOrderNames.Marshal(o) }

// UnmarshalText reads the name that [GeoOrder.String] returns, in either case.
func (o *GeoOrder) UnmarshalText(text []byte) error { return geoOrderNames.Unmarshal(o, text) }

var syncModeNames = enum.Names[SyncMode]{SyncAlways: "always", SyncEverySecond: "everysec"}

// String returns the name that Redis gives the mode: "always" or "everysec".
func (m SyncMode) String() string { return syncModeNames.String(m) }

// MarshalText returns the name that [SyncMode.String] does. An unknown value is an error.
func (m SyncMode) MarshalText() ([]byte, error) { return syncModeNames.Marshal(m) }

// UnmarshalText reads the name that [SyncMode.String] returns, in either case.
func (m *SyncMode) UnmarshalText(text []byte) error { return syncModeNames.Unmarshal(m, text) }
