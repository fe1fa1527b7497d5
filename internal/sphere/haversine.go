package sphere

import "math"

// angles is a point in the form that the haversine formula needs.
type angles struct{ lng, lat, cosLat float64 }

func (p Point) angles() angles {
	// Redis rounds to radians before it subtracts, which shows in the ninth
	// digit of a short distance. The conversions stop the compiler from fusing
	// the two steps.
	lng, lat := float64(p.Lng*Radian), float64(p.Lat*Radian)
	return angles{lng, lat, cos(lat)}
}

// haversine returns sin²(θ/2) for the angle θ between a and b.
func haversine(a, b angles) float64 {
	u, v, near := halfway(a, b)
	if near {
		return blend(a, b, sinSmall(u), sinSmall(v))
	}
	if h := blend(a, b, sin(u), sin(min(math.Abs(v), math.Pi-math.Abs(v)))); h < 0.999 {
		return h
	}
	// Between opposite points the last bit is worth centimeters, so round as Redis does.
	u, v = math.Sin(u), math.Sin(v)
	return float64(u*u) + float64(math.Cos(a.lat)*math.Cos(b.lat)*v*v)
}

// halfway returns half the differences in latitude and in longitude, and whether
// both are small.
func halfway(a, b angles) (u, v float64, near bool) {
	u, v = (b.lat-a.lat)/2, (b.lng-a.lng)/2
	return u, v, u*u+v*v < smallAngle*smallAngle
}

// blend is the haversine formula, given the sines of those halves.
func blend(a, b angles, sinU, sinV float64) float64 {
	return float64(sinU*sinU) + float64(a.cosLat*b.cosLat*(sinV*sinV))
}

// measure sets each hit's distance from origin. A pass for each stage keeps the
// chains of arithmetic short, so that the processor works on several hits at once.
// Near hits take no call.
func measure(origin angles, hits []Hit) {
	for i := range hits {
		hits[i].Distance = cos(float64(hits[i].Point.Lat * Radian))
	}
	for i := range hits {
		h := &hits[i]
		at := angles{float64(h.Point.Lng * Radian), float64(h.Point.Lat * Radian), h.Distance}
		if u, v, near := halfway(origin, at); near {
			h.Distance = blend(origin, at, sinSmall(u), sinSmall(v))
		} else {
			h.Distance = haversine(origin, at)
		}
	}
	for i := range hits {
		h := &hits[i]
		if x := math.Sqrt(h.Distance); x < smallAngle {
			h.Distance = 2 * EarthRadius * asinSmall(x)
		} else {
			h.Distance = arc(h.Distance)
		}
	}
}

// haversineOf returns the haversine of a distance, and arc is its inverse.
func haversineOf(distance float64) float64 {
	s := sin(min(distance, halfTurn) / (2 * EarthRadius))
	return s * s
}

func arc(h float64) float64 { return 2 * EarthRadius * asin(math.Sqrt(h)) }

// The functions below are Taylor series, cut where the next term is lost in
// rounding. Knowing their range, they need none of the argument reduction that
// is most of the cost of package math's, and a search calls them for each point.

const smallAngle = 1.0 / 16

// sinSmall is sin for |x| < smallAngle.
func sinSmall(x float64) float64 {
	y := x * x
	return x + x*y*(-1.0/6+y*(1.0/120+y*(-1.0/5040+y*(1.0/362880))))
}

// sin is for |x| ≤ π/2.
func sin(x float64) float64 {
	const (
		c3  = -1.0 / (2 * 3)
		c5  = -c3 / (4 * 5)
		c7  = -c5 / (6 * 7)
		c9  = -c7 / (8 * 9)
		c11 = -c9 / (10 * 11)
		c13 = -c11 / (12 * 13)
		c15 = -c13 / (14 * 15)
		c17 = -c15 / (16 * 17)
		c19 = -c17 / (18 * 19)
		c21 = -c19 / (20 * 21)
	)
	y := x * x
	y2 := y * y
	y4 := y2 * y2
	low := c3 + c5*y + y2*(c7+c9*y)
	high := c11 + c13*y + y2*(c15+c17*y) + y4*(c19+c21*y)
	return x + x*y*(low+y4*high)
}

// cos is for |x| ≤ π/2, and is exactly 0 at the ends.
func cos(x float64) float64 { return sin(math.Pi/2 - math.Abs(x)) }

// asin is for x ≥ 0, and treats an x that was rounded past 1 as 1.
func asin(x float64) float64 {
	if x >= smallAngle {
		return math.Asin(min(x, 1))
	}
	return asinSmall(x)
}

func asinSmall(x float64) float64 {
	y := x * x
	y2 := y * y
	return x + x*y*(1.0/6+3.0/40*y+y2*(5.0/112+35.0/1152*y+y2*(63.0/2816+231.0/13312*y)))
}
