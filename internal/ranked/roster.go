package ranked

import "github.com/cinnabar/cinnabar/internal/table"

// A roster gives members their ids. It copies those of type string into byte
// arrays, where they cost no pointers, and keeps others as they are.
type roster[M Member] struct {
	texts  table.Texts
	others table.Table[M, struct{}]
}

func holdsText[M Member]() bool {
	_, ok := any((*M)(nil)).(*string)
	return ok
}

func (r *roster[M]) find(member M) (id int) {
	if text, ok := any(&member).(*string); ok {
		return r.texts.Find(*text)
	}
	return r.others.Find(member)
}

func (r *roster[M]) findEach(members []M, ids []int) {
	if texts, ok := any(&members).(*[]string); ok {
		r.texts.FindEach(*texts, ids)
	} else {
		r.others.FindEach(members, ids)
	}
}

func (r *roster[M]) at(id int) (member M) {
	if text, ok := any(&member).(*string); ok {
		*text = r.texts.Name(id)
		return member
	}
	return r.others.At(id).Key
}

func (r *roster[M]) gather(ids []uint32, members []M) {
	if texts, ok := any(&members).(*[]string); ok {
		for i, id := range ids {
			(*texts)[i] = r.texts.Name(int(id))
		}
		return
	}
	for i, id := range ids {
		members[i] = r.others.At(int(id)).Key
	}
}

func (r *roster[M]) put(member M) (id int, added bool) {
	if text, ok := any(&member).(*string); ok {
		return r.texts.Put(*text)
	}
	return r.others.Put(member)
}

func (r *roster[M]) removeAt(id int) {
	if holdsText[M]() {
		r.texts.RemoveAt(id)
	} else {
		r.others.RemoveAt(id)
	}
}

func (r *roster[M]) expect(ids []uint32) {
	if holdsText[M]() {
		r.texts.Expect(ids)
	} else {
		r.others.Expect(ids)
	}
}

func (r *roster[M]) scan(cursor uint64, count int, visit func(id int)) (next uint64) {
	if holdsText[M]() {
		return r.texts.Scan(cursor, count, visit)
	}
	return r.others.Scan(cursor, count, visit)
}

func (r *roster[M]) copyFrom(src *roster[M]) {
	r.texts = src.texts.Clone()
	r.others.CopyFrom(&src.others)
}

func (r *roster[M]) memoryUsage() int { return r.texts.MemoryUsage() + r.others.MemoryUsage() }
