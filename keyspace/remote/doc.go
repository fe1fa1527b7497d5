// Package remote runs the commands of package keyspace on Redis 8.8, Valkey 9.1
// or a cluster of either, through a go-redis client. A program written against
// [keyspace.Store] moves to a server by changing its constructor:
//
//	db, err := keyspace.New(keyspace.Options{})
//	db, err := remote.New(redis.NewClient(&redis.Options{Addr: addr}))
//
// Results and sentinel errors are those of a [keyspace.DB]. [Copy] moves the
// data in either direction.
//
// # Caveats
//
// A write is never sent twice, whatever the go-redis client's MaxRetries. If its
// reply is lost, the error is [keyspace.ErrUnknownOutcome]. Reads are retried.
//
// On a cluster, the keys of one call must share a slot, or it gives
// [keyspace.ErrCrossSlot]. Keys with the same {hash tag} do.
//
// A transaction downloads its keys and may run again: see [Client.Update].
//
// docs/scaling.md lists every difference.
package remote
