package value

import (
	"strconv"
	"strings"
)

// A digitBlock turns many integers into strings that share a few allocations.
type digitBlock struct{ block strings.Builder }

func (d *digitBlock) format(n int64) string {
	var buf [20]byte
	digits := strconv.AppendInt(buf[:0], n, 10)
	if d.block.Cap()-d.block.Len() < len(digits) {
		size := min(2*d.block.Cap()+32, 4096)
		d.block.Reset()
		d.block.Grow(size)
	}
	d.block.Write(digits)
	return d.block.String()[d.block.Len()-len(digits):]
}
