//go:build !amd64 || purego

package wide

func applyStrides(_ Op, _, _, _ []uint64) int { return 0 }
func countStrides([]uint64) (done, count int) { return 0, 0 }
func unpackStrides([]byte, []uint64) int      { return 0 }
func packStrides([]uint64, []byte) int        { return 0 }
