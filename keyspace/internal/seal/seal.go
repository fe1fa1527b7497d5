// Package seal keeps other modules from implementing keyspace.Store, so that
// it can gain commands without breaking them.
package seal

// Sealed is implemented only by embedding [Seal].
type Sealed interface{ sealed() }

// Seal implements [Sealed].
type Seal struct{}

func (Seal) sealed() {}
