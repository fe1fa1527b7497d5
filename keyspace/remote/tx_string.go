package remote

import (
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
)

// A stringPart is some pages of a string. The mirror's string has the full
// length, with zeros, which take no memory, where pages are missing. The first
// of those starts with the placeholder.
type stringPart struct {
	*replica
	pages map[int]string // as the server has them, by their offsets
	paged bool           // whether the mirror began without all of them
	held  int            // the offset of the placeholder
}

const pageBytes = 1 << 10

func (p *stringPart) write(offset int, text string) { sure(p.tx.SetRange(p.key, offset, text)) }

func (p *stringPart) slice(from, to int) string { return sure(p.tx.GetRange(p.key, from, to-1)) }

func (p *stringPart) hold() {
	p.paged = true
	p.write(p.size-1, "\x00")
	p.write(0, p.placeholder)
}

func (p *stringPart) holds() bool { return p.slice(p.held, p.held+len(p.placeholder)) == p.placeholder }

func (p *stringPart) has(offset int) bool { return p.pages[offset] != "" }

func (p *stringPart) fill(texts []string) {
	if !p.paged {
		sure(0, p.tx.Set(p.key, texts[0], 0))
	}
	p.load(0, texts[0])
}

// load adds the pages of text that are news.
func (p *stringPart) load(from int, text string) {
	for i := 0; i < len(text); i += pageBytes {
		if page := text[i:min(i+pageBytes, len(text))]; !p.has(from + i) {
			p.pages[from+i], p.rest = page, p.rest-len(page)
			if p.paged {
				p.write(from+i, page)
			}
		}
	}
	if p.rest > 0 && p.has(p.held) {
		for p.has(p.held) {
			p.held += pageBytes
		}
		p.write(p.held, p.placeholder)
	}
}

func (p *stringPart) fetch(need partial.Need) error {
	if need.Kind != partial.Bytes {
		return nil
	}
	from, to := span.Clamp(need.Start, need.Stop, sure(p.tx.StrLen(p.key)))
	for from -= from % pageBytes; p.has(from); {
		from += pageBytes
	}
	if from >= min(to, p.size) {
		return nil
	}
	// A last page that is short comes with the one before, so that the placeholder
	// always has room.
	if to = (to + pageBytes - 1) / pageBytes * pageBytes; to > p.size-pageBytes {
		to = p.size
	}
	if to-from > maxTxBytes {
		return engine.KeyError(p.key, errTxTooLarge)
	}
	texts, err := p.read(step{"getrange", p.key, []string{formatInt(from), formatInt(to - 1)}}, 0)
	if err == nil {
		p.load(from, texts[0])
	}
	return err
}

func (p *stringPart) changes(w *changes) {
	length := sure(p.tx.StrLen(p.key))
	w.growth += length - p.size
	var edits changes
	for offset, page := range p.pages {
		if now := p.slice(offset, offset+len(page)); now != page {
			edits.add("setrange", p.key, formatInt(offset), now)
		}
	}
	sent := p.size
	mostlyNew := p.rest == 0 && (2*len(edits.steps) > len(p.pages) || length < p.size)
	if p.replaced || mostlyNew {
		head := p.slice(0, maxTxBytes)
		if length > smallBytes {
			head = strings.TrimRight(head, "\x00")
		}
		w.add("set", p.key, head)
		sent, p.deadline = len(head), time.Time{}
	} else {
		w.steps = append(w.steps, edits.steps...)
	}
	// The server pads with zeros, so a sparse bitmap is sent without them.
	const piece = 64 << 10
	for ; sent < length; sent += piece {
		text := p.slice(sent, sent+piece)
		lead := len(text) - len(strings.TrimLeft(text, "\x00"))
		if sent+piece >= length {
			lead = min(lead, len(text)-1)
		} else {
			text = strings.TrimRight(text, "\x00")
		}
		if text != "" {
			w.add("setrange", p.key, formatInt(sent+lead), text[lead:])
		}
	}
}
