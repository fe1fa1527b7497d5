package keyspace

// OpenWith is Open on another file system, or with other sizes.
var OpenWith = openWith
