package bitmap_test

import (
	"fmt"

	"github.com/cinnabar/cinnabar/bitmap"
)

func ExampleBitmap_PrevClear() {
	var checkIns bitmap.Bitmap
	for _, day := range []uint32{1, 4, 5, 6} {
		checkIns.SetBit(day, true)
	}
	missed, _ := checkIns.PrevClear(6)
	fmt.Println("streak:", 6-missed)
	// Output: streak: 3
}

func ExampleNot() {
	var b bitmap.Bitmap
	b.SetBit(0, true) // the top bit of a whole byte
	fmt.Printf("%08b\n", bitmap.Not(&b).Bytes())
	// Output: [01111111]
}
