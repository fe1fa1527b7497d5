// Package glob matches Redis's key patterns.
package glob

import "strings"

// A Pattern is the stretches between a pattern's stars. Any number of goroutines
// may use one.
type Pattern struct {
	stretches []stretch // one more than there are runs of stars
	least     int       // the length of the shortest name that can match
}

// A stretch matches a fixed number of bytes: one for each of sets, or if there
// are none, those of text.
type stretch struct {
	text string
	sets []byteSet
}

type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b/64]>>(b%64)&1 != 0 }

func (s *byteSet) add(low, high byte) {
	for b := int(low); b <= int(high); b++ {
		s[b/64] |= 1 << (b % 64)
	}
}

func (s byteSet) inverse() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

// Compile reads a pattern, byte by byte: * is any run of bytes, ? any one, [a-c]
// and [^a-c] a class, and \ takes the next byte as it is. No pattern is malformed.
func Compile(pattern string) *Pattern {
	p := new(Pattern)
	for {
		s, rest := parseStretch(pattern)
		p.stretches, p.least = append(p.stretches, s), p.least+s.len()
		if rest == "" {
			return p
		}
		pattern = strings.TrimLeft(rest, "*")
	}
}

// parseStretch reads pattern up to its first star.
func parseStretch(pattern string) (s stretch, rest string) {
	switch end := strings.IndexAny(pattern, `*?[\`); {
	case end < 0:
		return stretch{text: pattern}, ""
	case pattern[end] == '*':
		return stretch{text: pattern[:end]}, pattern[end:]
	}
	for pattern != "" && pattern[0] != '*' {
		var set byteSet
		set, pattern = parseElement(pattern)
		s.sets = append(s.sets, set)
	}
	return s, pattern
}

// parseElement returns the bytes that the start of pattern stands for.
func parseElement(pattern string) (set byteSet, rest string) {
	switch {
	case pattern[0] == '?':
		return set.inverse(), pattern[1:]
	case pattern[0] == '[':
		return parseClass(pattern[1:])
	case pattern[0] == '\\' && len(pattern) > 1:
		pattern = pattern[1:]
	}
	set.add(pattern[0], pattern[0])
	return set, pattern[1:]
}

// parseClass reads what follows a [. The pattern's end may close the class.
func parseClass(pattern string) (set byteSet, rest string) {
	pattern, negated := strings.CutPrefix(pattern, "^")
	i := 0
	for ; i < len(pattern) && pattern[i] != ']'; i++ {
		low, high := pattern[i], pattern[i]
		if low == '\\' && i+1 < len(pattern) {
			i++
			low, high = pattern[i], pattern[i]
		} else if i+2 < len(pattern) && pattern[i+1] == '-' {
			i += 2
			low, high = min(low, pattern[i]), max(low, pattern[i])
		}
		set.add(low, high)
	}
	if negated {
		set = set.inverse()
	}
	return set, pattern[min(i+1, len(pattern)):]
}

// Match reports whether name matches p. It takes O(len(name)), however many stars
// p has, times the length of any stretch between two stars that is not plain text.
func (p *Pattern) Match(name string) bool {
	first, last := &p.stretches[0], &p.stretches[len(p.stretches)-1]
	switch {
	case len(name) < p.least || !first.starts(name):
		return false
	case first == last:
		return len(name) == p.least
	case !last.starts(name[len(name)-last.len():]):
		return false
	}
	// The earliest place for each stretch leaves the most room for the rest.
	name = name[first.len() : len(name)-last.len()]
	for i := 1; i < len(p.stretches)-1; i++ {
		s := &p.stretches[i]
		at := s.index(name)
		if at < 0 {
			return false
		}
		name = name[at+s.len():]
	}
	return true
}

func (s *stretch) len() int { return len(s.text) + len(s.sets) }

// starts reports whether s matches the start of name, which is long enough.
func (s *stretch) starts(name string) bool {
	for i := range s.sets {
		if !s.sets[i].has(name[i]) {
			return false
		}
	}
	return strings.HasPrefix(name, s.text)
}

// index returns the first place in name that s matches, or -1.
func (s *stretch) index(name string) int {
	if s.sets == nil {
		return strings.Index(name, s.text)
	}
	for at := range len(name) - len(s.sets) + 1 {
		if s.starts(name[at:]) {
			return at
		}
	}
	return -1
}
