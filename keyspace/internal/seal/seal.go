// Package seal keeps other modules from implementing keyspace.Store, so that
// it can gain commands without breaking them.
package seal

import "github.com/cinnabar/cinnabar/keyspace/internal/engine"

// Sealed is implemented only by embedding [Seal].
type Sealed interface{ sealed() Seal }

// Seal implements [Sealed].
type Seal struct{ engine *engine.Engine }

func (s Seal) sealed() Seal { return s }

// Around returns the seal of a DB.
func Around(e *engine.Engine) Seal { return Seal{e} }

// EngineOf returns the engine of a DB, for package remote to set its clock.
func EngineOf(db Sealed) *engine.Engine { return db.sealed().engine }
