// Package remote runs the commands of package keyspace on Redis 7.2 or later or
// on Valkey, alone, under Sentinel or as a cluster. A program written against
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
// A write is never applied twice, whatever the go-redis client's MaxRetries. If
// its reply is lost, the error is [keyspace.ErrUnknownOutcome], and after any other
// error it was not applied. Calls wait up to a minute for a slot to migrate, and
// 5 s for a new master. Replication is asynchronous, so a failover can undo the
// last writes that succeeded.
//
// On a cluster, the keys of one call must share a slot, or it gives
// [keyspace.ErrCrossSlot]. Keys with the same {hash tag} do.
//
// A transaction may run again: see [Client.Update].
//
// docs/scaling.md lists every difference.
package remote
