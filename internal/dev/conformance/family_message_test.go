package conformance

import "github.com/cinnabar/cinnabar/keyspace"

// Package remote's tests compare a DB with the servers when there are subscribers.
var _ = register(family{
	commands: map[string]command{
		"PUBLISH": func(s keyspace.Store, a *args) reply { return value(s.Publish(a.str(), a.str())) },
	},
})
