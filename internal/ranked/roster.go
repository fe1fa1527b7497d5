package ranked

import (
	"encoding/binary"
	"math"

	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/table"
)

// A roster gives members their ids, and keeps each one's score and page. It copies those
// of type string into byte arrays, where they cost no pointers, and keeps others as they are.
type roster[M Member, S Score] struct {
	texts  table.Texts
	others table.Table[M, notes]
}

// notes are the bits of a score, and a page's id.
type notes [12]byte

func (n *notes) page() ordered.PageID { return ordered.PageID(binary.LittleEndian.Uint32(n[8:])) }

func (n *notes) setPage(id ordered.PageID) { binary.LittleEndian.PutUint32(n[8:], uint32(id)) }

func scoreIn[S Score](n *notes) S {
	if isFloat[S]() {
		return S(math.Float64frombits(binary.LittleEndian.Uint64(n[:])))
	}
	return S(binary.LittleEndian.Uint64(n[:]))
}

func setScore[S Score](n *notes, score S) {
	if isFloat[S]() {
		binary.LittleEndian.PutUint64(n[:], math.Float64bits(float64(score)))
	} else {
		binary.LittleEndian.PutUint64(n[:], uint64(score))
	}
}

func holdsText[M Member]() bool {
	_, ok := any((*M)(nil)).(*string)
	return ok
}

// notes returns those of a member, until the next one is added or removed.
func (r *roster[M, S]) notes(id int) *notes {
	if holdsText[M]() {
		return (*notes)(r.texts.Notes(id))
	}
	return &r.others.At(id).Value
}

func (r *roster[M, S]) find(member M) (id int) {
	if text, ok := any(&member).(*string); ok {
		return r.texts.Find(*text)
	}
	return r.others.Find(member)
}

func (r *roster[M, S]) findEach(members []M, ids []int) {
	if texts, ok := any(&members).(*[]string); ok {
		r.texts.FindEach(*texts, ids)
	} else {
		r.others.FindEach(members, ids)
	}
}

func (r *roster[M, S]) at(id int) (member M) {
	if text, ok := any(&member).(*string); ok {
		*text = r.texts.Name(id)
		return member
	}
	return r.others.At(id).Key
}

func (r *roster[M, S]) gather(ids []uint32, members []M) {
	if texts, ok := any(&members).(*[]string); ok {
		r.texts.Names(ids, *texts)
		return
	}
	for i, id := range ids {
		members[i] = r.others.At(int(id)).Key
	}
}

func (r *roster[M, S]) put(member M) (id int, added bool) {
	if text, ok := any(&member).(*string); ok {
		return r.texts.Add(*text, table.Value{})
	}
	return r.others.Put(member)
}

// reserve prepares an empty roster for the members of pairs.
func (r *roster[M, S]) reserve(pairs []Pair[M, S]) {
	if !holdsText[M]() {
		r.others.Reserve(len(pairs))
		return
	}
	bytes := 0
	for i := range pairs {
		bytes += len(*any(&pairs[i].Member).(*string))
	}
	r.texts.Reserve(len(pairs), bytes)
}

// addNew adds members that reserve has been told of, and sets ids[i] to that of members[i].
func (r *roster[M, S]) addNew(members []M, ids []uint32) {
	if texts, ok := any(&members).(*[]string); ok {
		r.texts.AddNew(*texts, ids)
		return
	}
	for i, member := range members {
		id, _ := r.others.Put(member)
		ids[i] = uint32(id)
	}
}

func (r *roster[M, S]) expect(ids []uint32) {
	if holdsText[M]() {
		r.texts.Expect(ids)
	} else {
		r.others.Expect(ids)
	}
}

// read is [table.Texts.Read].
func (r *roster[M, S]) read(cursor int, batch []uint32) (_ []uint32, next int) {
	if holdsText[M]() {
		return r.texts.Read(cursor, batch)
	}
	batch = batch[:min(len(batch), r.others.Len()-(cursor-1))]
	for i := range batch {
		batch[i] = uint32(cursor - 1 + i)
	}
	return batch, (cursor + len(batch)) % (r.others.Len() + 1)
}

func (r *roster[M, S]) scan(found []uint32, cursor uint64, count int) (_ []uint32, next uint64) {
	if holdsText[M]() {
		return r.texts.Scan(found, cursor, count)
	}
	next = r.others.Scan(cursor, count, func(id int) { found = append(found, uint32(id)) })
	return found, next
}

func (r *roster[M, S]) memoryUsage() int { return r.texts.MemoryUsage() + r.others.MemoryUsage() }
