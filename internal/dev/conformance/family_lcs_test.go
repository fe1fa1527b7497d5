package conformance

import "github.com/cinnabar/cinnabar/keyspace"

var _ = register(family{
	commands: map[string]command{"LCS": lcs},
	errors: []sentinel{
		{"must contain string values", keyspace.ErrWrongType},
		{"transient memory for LCS", keyspace.ErrOutOfRange},
	},
	themes: []theme{{name: "lcs", forms: `
		(SET | SET | APPEND) $key $strand
		LCS $key $key [LEN | IDX [MINMATCHLEN (0 | 2 | 4 | -1)] [WITHMATCHLEN]]`}},
	words: map[string]func(*generator) string{
		"$strand": func(g *generator) string {
			strand := make([]byte, g.IntN(min(3*g.scale, 200)))
			for i := range strand {
				strand[i] = "acg\xff"[g.IntN(g.kinds)]
			}
			return string(strand)
		},
	},
})

func lcs(s keyspace.Store, a *args) reply {
	first, second := a.str(), a.str()
	var onlyLen, idx, withLen bool
	var minLen int
	a.options(options{"LEN": on(&onlyLen), "IDX": on(&idx), "WITHMATCHLEN": on(&withLen), "MINMATCHLEN": read(&minLen, a.int)})
	if onlyLen {
		return value(s.LCSLen(first, second))
	} else if !idx {
		return value(s.LCS(first, second))
	}
	matches, length, err := s.LCSIdx(first, second, minLen)
	return unless(err, []reply{"matches", each(matches, func(m keyspace.LCSMatch) reply {
		parts := []reply{each([]int{m.A, m.A + m.Len - 1}, plain), each([]int{m.B, m.B + m.Len - 1}, plain)}
		if withLen {
			return append(parts, plain(m.Len))
		}
		return parts
	}), "len", plain(length)})
}
