package number

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// A long is a long double: mant × 2^exp, with the top bit of mant set unless it is 0.
type long struct {
	mant uint64
	exp  int
	neg  bool
}

const (
	maxShortDecimals = 19   // the greatest power of ten in a uint64
	decimalScale     = 1e17 // 10^longDecimals
)

// addShort is addLong in integer arithmetic, with the same three roundings. It
// reports false unless both numbers are everyday decimals.
func addShort(text string, delta float64) (string, bool) {
	a, ok := parseShort(text)
	if size := math.Abs(delta); !ok || size >= 1e19 || size < 1e-19 && size != 0 {
		return "", false
	}
	var buf [48]byte
	b, ok := parseShort(strconv.AppendFloat(buf[:0], delta, 'f', -1, 64))
	if !ok {
		return "", false
	}
	sum, ok := a.add(b)
	if !ok || sum.exp > 0 || sum.exp <= -128 {
		return "", false
	}
	return string(sum.appendTo(buf[:0])), true
}

// parseShort reads digits, with an optional minus sign and point, that fit in
// 128 bits. A stored sum has up to 37 of them, such as 1000.09999999999999998.
func parseShort[T string | []byte](text T) (x long, ok bool) {
	if x.neg = len(text) > 0 && text[0] == '-'; x.neg {
		text = text[1:]
	}
	var n uint128
	scale, digits, decimals := uint64(1), 0, -1
	for i := range len(text) {
		if text[i] == '.' && decimals < 0 {
			decimals = 0
			continue
		}
		digit := uint64(text[i] - '0')
		if digits++; digit > 9 || digits > 38 || decimals == maxShortDecimals {
			return x, false
		}
		hi, lo := bits.Mul64(n.lo, 10)
		n = uint128{n.hi*10 + hi, lo}.add(uint128{lo: digit})
		if decimals >= 0 {
			decimals, scale = decimals+1, scale*10
		}
	}
	if n != (uint128{}) {
		x.mant, x.exp = divide(n, scale)
	}
	return x, digits > 0
}

// divide returns n/d rounded to 64 bits. n is neither 0 nor as much as 2^127.
func divide(n uint128, d uint64) (mant uint64, exp int) {
	nShift, dShift := 128-n.len(), bits.LeadingZeros64(d)
	n, d = n.shiftLeft(nShift), d<<dShift
	if n.hi >= d { // the quotient would take 65 bits
		n, nShift = n.shiftRight(1), nShift-1
	}
	quotient, rest := bits.Div64(n.hi, n.lo, d)
	return roundUpIf(rest > d-rest || rest == d-rest && quotient&1 == 1, quotient, dShift-nShift)
}

func roundUpIf(up bool, mant uint64, exp int) (uint64, int) {
	switch {
	case !up:
		return mant, exp
	case mant == math.MaxUint64:
		return 1 << 63, exp + 1
	}
	return mant + 1, exp
}

// add reports false if the exact sum might not fit in 128 bits.
func (x long) add(y long) (sum long, ok bool) {
	if x.mant == 0 {
		return y, true
	} else if y.mant == 0 {
		return x, true
	}
	if x.exp < y.exp || x.exp == y.exp && x.mant < y.mant {
		x, y = y, x
	}
	if x.exp-y.exp > 63 {
		return sum, false
	}
	exact := uint128{lo: x.mant}.shiftLeft(x.exp - y.exp)
	if x.neg == y.neg {
		exact = exact.add(uint128{lo: y.mant})
	} else {
		lo, borrow := bits.Sub64(exact.lo, y.mant, 0)
		exact = uint128{exact.hi - borrow, lo}
	}
	if exact == (uint128{}) {
		return sum, true
	}
	spare := 128 - exact.len()
	exact = exact.shiftLeft(spare)
	sum.mant, sum.exp = roundUpIf(exact.roundsUp(), exact.hi, y.exp+64-spare)
	sum.neg = x.neg
	return sum, true
}

// appendTo prints x, whose exp is from -127 to 0, as addLong does.
func (x long) appendTo(buf []byte) []byte {
	point := -x.exp
	whole := x.mant >> point
	var scaled uint128
	scaled.hi, scaled.lo = bits.Mul64(x.mant-whole<<point, decimalScale)
	// Bring the point between the halves, and keep a trace of what falls off.
	if point <= 64 {
		scaled = scaled.shiftLeft(64 - point)
	} else {
		lost := min(scaled.lo<<(128-point), 1)
		scaled = scaled.shiftRight(point - 64)
		scaled.lo |= lost
	}
	fraction := scaled.hi
	if scaled.roundsUp() {
		if fraction++; fraction == decimalScale {
			whole, fraction = whole+1, 0
		}
	}
	if x.neg && whole|fraction != 0 {
		buf = append(buf, '-')
	}
	if buf = strconv.AppendUint(buf, whole, 10); fraction == 0 {
		return buf
	}
	// A leading 1 keeps the fraction's zeros, and gives way to the point.
	at := len(buf)
	buf = strconv.AppendUint(buf, decimalScale+fraction, 10)
	buf[at] = '.'
	return bytes.TrimRight(buf, "0")
}

type uint128 struct{ hi, lo uint64 }

func (n uint128) add(m uint128) uint128 {
	lo, carry := bits.Add64(n.lo, m.lo, 0)
	return uint128{n.hi + m.hi + carry, lo}
}

func (n uint128) len() int {
	if n.hi != 0 {
		return 64 + bits.Len64(n.hi)
	}
	return bits.Len64(n.lo)
}

func (n uint128) shiftLeft(by int) uint128 {
	if by >= 64 {
		return uint128{hi: n.lo << (by - 64)}
	}
	return uint128{n.hi<<by | n.lo>>(64-by), n.lo << by}
}

// shiftRight shifts by up to 64.
func (n uint128) shiftRight(by int) uint128 { return uint128{n.hi >> by, n.lo>>by | n.hi<<(64-by)} }

// roundsUp reports whether hi, with lo as its fraction, rounds up. A tie goes to even.
func (n uint128) roundsUp() bool { return n.lo > 1<<63 || n.lo == 1<<63 && n.hi&1 == 1 }
