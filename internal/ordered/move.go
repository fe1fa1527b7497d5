package ordered

// Move replaces the item at pos with one of the given key and value, and
// returns its page. A short move takes no search from the top.
func (s *Seq[K, V, T]) Move(pos Pos[K, V], key K, v V) PageID {
	p, i := pos.page, pos.index
	if i > 0 && i+1 < p.len && p.keys[i-1] < key && key < p.keys[i+1] {
		p.keys[i], p.values[i] = key, v
		return p.id
	}
	if i == 0 || !p.surrounds(key) {
		s.Delete(pos, 1)
		return s.Insert(key, v)
	}
	p.replace(i, s.searchPage(p, key, s.owner.Tie(v)), key, v)
	return p.id
}
