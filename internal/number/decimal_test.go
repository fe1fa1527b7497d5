package number

import (
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The sums are those of Redis 8.8 on x86-64.
var decimalSums = []struct {
	text  string
	delta float64
	want  string
}{
	{"0.1", 0.2, "0.3"},
	{"10.5", 0.1, "10.6"},
	{"1000", 0.1, "1000.09999999999999998"},
	{"1000.09999999999999998", 0.1, "1000.19999999999999996"},
	{"5099", 0.99, "5099.99000000000000021"},
	{"9007199254740992", 1, "9007199254740993"},
	{"0", 1e30, "1000000000000000000024696061952"},
	{"0", 1e-18, "0"},
	{"-0", -1e-18, "0"},
	{"1.5", -1.5, "0"},
	{"+1", 1, "2"},
	{"01", 1, "2"},
	{".5", -1, "-0.5"},
	{"5.", 1, "6"},
	{"1E2", 1, "101"},
	{"0x10", 1, "17"},
	{"0x0e", 1, "15"},
	{"0e-1604972216", 1, "1"},
	{"0.0e-99999999999999999999", 1, "1"},
	{"-0e9999999999", 1, "1"},
	{"0x0p99999999999999999999", 1, "1"},
	{"0x.0p+1", 1, "1"},
}

func TestAddDecimal(t *testing.T) {
	for _, c := range decimalSums {
		text, value, err := AddDecimal(c.text, c.delta)
		if want, _ := strconv.ParseFloat(c.want, 64); text != c.want || value != want || err != nil {
			t.Errorf("AddDecimal(%q, %v) = %q, %v, %v, want %q", c.text, c.delta, text, value, err, c.want)
		}
	}
}

func TestAddDecimalErrors(t *testing.T) {
	fails := func(text string, delta float64, want error) {
		t.Helper()
		if _, _, err := AddDecimal(text, delta); !errors.Is(err, want) {
			t.Errorf("AddDecimal(%.30q, %v) gives %v, want %v", text, delta, err, want)
		}
	}
	for _, text := range []string{
		"", " 1", "1 ", "-", ".", "-.", "1.2.3", "--1", "1e", "1p3", "1_0", "0x1_0", "0b1", "nan", "1\x00",
		"1e5000", "1e-5000", "1e999999999", strings.Repeat("0", MaxDecimalLen+1),
		"1e-1604972216", "1e-700000000", "1e-99999999999999999999", "0x1p-2147483647", "0x1p-9999999999", "0e", "0e+", "0e1e",
	} {
		fails(text, 1, ErrNotFloat)
	}
	fails("1", math.NaN(), ErrNaN)
	fails("1", math.Inf(-1), ErrOverflow)
	fails("-Infinity", 1, ErrOverflow)
	fails("1e308", 1e308, ErrOverflow)
}

func checkShort(t *testing.T, text string, delta float64) (sum string, ok bool) {
	t.Helper()
	if sum, ok = addShort(text, delta); ok {
		if want, err := addLong(text, delta); sum != want || err != nil {
			t.Fatalf("%q + %v is %q in integers, but %q, %v in big.Float", text, delta, sum, want, err)
		}
	}
	return sum, ok
}

func TestRunningTotalsTakeTheShortPath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		text, size := "0", int64(math.Pow10(1+r.IntN(12)))
		for range 50 {
			delta := float64(r.Int64N(3*size)-size) / math.Pow10(r.IntN(5))
			sum, ok := checkShort(t, text, delta)
			// Only the dust left by a sum that cancels is too far from the next increment.
			if old, _ := strconv.ParseFloat(text, 64); !ok && math.Abs(old) > 1e-5 {
				t.Fatalf("%q + %v takes the long path", text, delta)
			} else if ok {
				text = sum
			}
		}
	}
}

func TestShortPathRounding(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	digits := func(n int) string { // runs of 0 and 9 make carries and ties
		p, alphabet := make([]byte, r.IntN(n+1)), []string{"0123456789", "9", "0", "00005", "99994"}[r.IntN(5)]
		for i := range p {
			p[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(p)
	}
	for range 50_000 {
		binary := math.Ldexp(float64(r.IntN(64)-32), r.IntN(90)-30)
		text := []string{"", "-"}[r.IntN(2)] + digits(20) + "." + digits(10) + digits(10)
		if r.IntN(4) == 0 {
			text = strconv.FormatUint(math.MaxUint64>>r.IntN(64)-r.Uint64N(2), 10) + "." + digits(19)
		}
		decimal, _ := strconv.ParseFloat(digits(8)+"."+digits(12), 64)
		near, _ := strconv.ParseFloat(text, 64)
		checkShort(t, text, []float64{binary, decimal, -decimal, -near, 0}[r.IntN(5)])
	}
}

var strtold = regexp.MustCompile(`^[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|0[xX]([[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)([pP][+-]?\d+)?)$`)

func FuzzAddDecimal(f *testing.F) {
	for _, c := range decimalSums {
		f.Add(c.text, c.delta)
	}
	f.Fuzz(func(t *testing.T, text string, delta float64) {
		if !math.IsNaN(delta) {
			checkShort(t, text, delta)
		}
		sum, value, err := AddDecimal(text, delta)
		if err != nil {
			return
		}
		if !strtold.MatchString(text) {
			t.Fatalf("%q passes for a number", text)
		}
		old, err := strconv.ParseFloat(text, 64)
		if err == nil && math.Abs(value-(old+delta)) > 1e-15*(math.Abs(old)+math.Abs(delta))+1e-17 {
			t.Fatalf("%q + %v = %q", text, delta, sum)
		}
	})
}

func BenchmarkAddDecimal(b *testing.B) {
	b.Run("short", func(b *testing.B) {
		for b.Loop() {
			_, _, _ = AddDecimal("1000.09999999999999998", 0.1)
		}
	})
	b.Run("long", func(b *testing.B) {
		for b.Loop() {
			_, _, _ = AddDecimal("1000.09999999999999998e0", 0.1)
		}
	})
}
