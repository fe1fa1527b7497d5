// Package nocopy lets go vet catch a copied collection.
package nocopy

// Marker makes vet's copylocks check report copies of a struct that holds it.
// As a blank first field it takes no space.
type Marker struct{}

// Lock does nothing. It is what vet looks for.
func (*Marker) Lock() {}

// Unlock does nothing. It is what vet looks for.
func (*Marker) Unlock() {}
