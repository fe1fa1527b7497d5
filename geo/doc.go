// Package geo finds members by their position on the Earth.
//
// An [Index] gives each member a [Point]. [Index.Within] returns the members in
// a [Circle], [Box], [Polygon] or [Region], and [Index.Nearby] walks outwards from
// a point, nearest first. [ReadGeoJSON] reads regions, such as borders and delivery
// zones.
//
// Distances are great circles on a sphere of Redis's radius, 6,372,797.560856 m,
// and can differ from those on the real Earth by about 0.5%. Unlike Redis, an
// Index keeps coordinates exactly as given, and reaches the poles.
package geo
