package ordered

// Move replaces the item at pos with one of the given key and value, and
// returns its page. A short move takes no search from the top.
func (s *Seq[K, V, T]) Move(pos Pos[K, V], key K, v V) PageID {
	p := pos.page
	if pos.index == 0 || !p.surrounds(key) {
		s.Delete(pos, 1)
		return s.Insert(key, v)
	}
	p.replace(pos.index, s.searchPage(p, key, s.owner.Tie(v)), key, v)
	return p.id
}
