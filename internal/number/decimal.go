package number

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Redis adds stored floats as x87 long doubles, and prints 17 decimals.
const (
	longPrecision = 64
	longMaxExp    = 16384
	longMinExp    = -16444
	longDecimals  = 17
)

// MaxDecimalLen is the length of the longest text that Redis reads as a float.
const MaxDecimalLen = 5119

// AddDecimal adds delta to the number in text as INCRBYFLOAT does, and returns
// the text to store and its value. A sum too large for a float64 is ErrOverflow.
func AddDecimal(text string, delta float64) (string, float64, error) {
	if math.IsNaN(delta) {
		return "", 0, ErrNaN
	}
	sum, ok := addShort(text, delta)
	if !ok {
		var err error
		if sum, err = addLong(text, delta); err != nil {
			return "", 0, err
		}
	}
	value, err := strconv.ParseFloat(sum, 64)
	if err != nil {
		return "", 0, ErrOverflow
	}
	return sum, value, nil
}

// addLong adds any two numbers, slowly.
func addLong(text string, delta float64) (string, error) {
	sum, err := parseLong(text)
	if err != nil {
		return "", err
	}
	// Redis sees the increment as text, so 0.1 means a tenth and not the
	// float64 nearest to it.
	increment, err := parseLong(strconv.FormatFloat(delta, 'g', -1, 64))
	if err != nil {
		return "", err
	}
	text = strings.TrimSuffix(strings.TrimRight(sum.Add(sum, increment).Text('f', longDecimals), "0"), ".")
	if text == "-0" {
		text = "0"
	}
	return text, nil
}

// zero matches every way to write it. Package big refuses those with a vast
// exponent, and gives zero for other numbers too small for it.
var zero = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?((0+\.?0*|\.0+)(e[+-]?\d+)?|0x(0+\.?0*|\.0+)(p[+-]?\d+)?)$`)
})

// parseLong accepts the finite numbers that C's strtold does.
func parseLong(text string) (*big.Float, error) {
	if len(text) > MaxDecimalLen {
		return nil, ErrNotFloat
	}
	text = strings.ToLower(text)
	unsigned := strings.TrimLeft(text, "+-")
	if len(text)-len(unsigned) <= 1 && (unsigned == "inf" || unsigned == "infinity") {
		return nil, ErrOverflow
	}
	base, goOnly := 10, "_pi"
	if strings.HasPrefix(unsigned, "0x") {
		base, goOnly = 0, "_"
	}
	f, _, err := big.ParseFloat(text, base, longPrecision, big.ToNearestEven)
	if err != nil || f.Sign() == 0 {
		if zero().MatchString(text) {
			return new(big.Float), nil
		}
		return nil, ErrNotFloat
	}
	if f.IsInf() || strings.ContainsAny(text, goOnly) {
		return nil, ErrNotFloat
	}
	if exp := f.MantExp(nil); exp > longMaxExp || exp < longMinExp {
		return nil, ErrNotFloat
	}
	return f, nil
}
