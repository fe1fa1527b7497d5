// Package geo finds members by their position on the Earth.
package geo
