package keyspace

import "github.com/cinnabar/cinnabar/keyspace/internal/seal"

//go:generate go run ../internal/dev/gencmds

// Store is what a [DB] shares with the Client of package remote, which runs the
// same commands on Redis or Valkey. Code that takes a Store moves between them
// by changing one constructor. The methods are documented on [Commands] and [DB].
//
// Only those two implement it, so that it can gain commands. To decorate one,
// embed a Store; as a test double, use a DB.
type Store interface {
	seal.Sealed
	Cmds
	BlockingCmds

	// Update and View are [DB.Update] and [DB.View], except that fn may run
	// again when another client gets in first. It should have no effect
	// outside tx that it cannot repeat.
	Update(keys []string, fn func(tx *Tx) error) error
	View(keys []string, fn func(tx *Tx) error) error

	// Apply is [DB.Apply]. Unlike Update, it never has to try again.
	Apply(b *Batch) error

	// Subscribe is [DB.Subscribe].
	Subscribe(opts SubscribeOptions) (Subscription, error)
}

var (
	_ Store = (*DB)(nil)
	_ Cmds  = (*Tx)(nil)
)
