package ordered

import "github.com/cinnabar/cinnabar/internal/prefetch"

// No page is nil. The tests for that here replace the compiler's own, which read
// the page and so would wait for it.

// More pages than this do not fit in a processor's nearer caches.
const uncachedPages = 500

// Cold reports whether s is so long that a page is seldom in the cache.
func (s *Seq[K, V, T]) Cold() bool { return len(s.pages) > uncachedPages }

// ExpectPage starts to fetch a page that is about to be written.
func (s *Seq[K, V, T]) ExpectPage(id PageID) {
	if s.Cold() {
		prefetch.Of(&s.counts.leaves[id])
		prefetch.Of(s.pages[id])
	}
}

// ExpectValues starts to fetch what [Seq.Locate] reads.
func (s *Seq[K, V, T]) ExpectValues(id PageID) {
	if p := s.pages[id]; s.Cold() && p != nil {
		prefetch.Of(&p.values)
	}
}

// ExpectWrite is [Seq.ExpectPage] for the page where key belongs.
func (s *Seq[K, V, T]) ExpectWrite(key K) {
	if s.Cold() && key < s.last.keys[0] {
		s.ExpectPage(s.counts.seekPast(key))
	}
}

// expectKeys spares a search waiting for a page's length and then for its keys.
func (s *Seq[K, V, T]) expectKeys(p *page[K, V]) {
	if s.Cold() && p != nil {
		prefetch.Of(&p.len)
		prefetch.Of(&p.keys)
	}
}
