// Package bitmap is Redis's bitmap: a string of up to 512 MiB that can be read
// and written as bits or as bytes.
//
// A [Bitmap] holds its crowded stretches as plain words and the rest in a
// roaring bitmap, and moves them between the two as it is written. Setting bit
// 2^32-1 therefore costs a few hundred bytes, and a half-full bitmap costs one
// bit for each offset. The form never shows in a result. Offsets as far apart
// as 65,536 cost about 50 bytes each, which is more than in a set of integers.
//
// # Length and layout
//
// As in Redis, a bitmap has a length in bytes, which any write past the end
// extends with zeros, and bit 0 is the top bit of byte 0. The length decides
// what [Not] flips, where [Bitmap.Pos] stops and what a negative index means.
// Ranges are inclusive, count from the end when negative, and are clamped.
//
// # Concurrency
//
// A Bitmap has no lock. Reads never write, so any number of goroutines may
// read one, or use it as an operand, while none changes it. Combining dense
// operands of 8 MiB or more in all takes up to four goroutines, for that call.
package bitmap
