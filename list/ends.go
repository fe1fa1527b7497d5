package list

// End names one end of a list. [List.PushCapped] rejects any other value, and
// the calls that return no error take it for Back.
type End uint8

// The ends of a list.
const (
	Front End = iota // index 0; Redis's LEFT
	Back             // index -1; Redis's RIGHT
)

// PushFront adds each of vs in turn at the front, so that the last of them
// ends up first.
//
// Cost: O(1) for each element. Redis: LPUSH.
func (l *List[T]) PushFront(vs ...T) {
	for _, v := range vs {
		switch {
		case l.n < len(l.ring):
			l.head = (l.head - 1) & (len(l.ring) - 1)
			l.n++
		case l.blocks != nil && l.head&blockMask != 0:
			l.head--
			l.n++
		default:
			l.extend(1, 0)
		}
		*l.slot(0) = v
	}
}

// PushBack adds vs, in order, at the back.
//
// Cost: O(1) for each element. Redis: RPUSH.
func (l *List[T]) PushBack(vs ...T) {
	n, p := l.n, l.head+l.n
	switch {
	case len(vs) == 1 && n < len(l.ring):
		l.n++
		l.ring[p&(len(l.ring)-1)] = vs[0]
	case len(vs) == 1 && l.blocks != nil && p&blockMask != 0:
		l.n++
		*l.blocks.at(p) = vs[0]
	default:
		l.extend(0, len(vs))
		l.write(n, vs)
	}
}

// Push is [List.PushFront] or [List.PushBack], as end says.
func (l *List[T]) Push(end End, vs ...T) {
	if end == Front {
		l.PushFront(vs...)
	} else {
		l.PushBack(vs...)
	}
}

// PopFront removes and returns the first element. It reports false if the list
// is empty.
//
// Cost: O(1). Redis: LPOP.
func (l *List[T]) PopFront() (v T, ok bool) {
	var slot *T
	switch {
	case l.blocks == nil && l.n > l.ringFloor():
		slot = &l.ring[l.head]
		l.head = (l.head + 1) & (len(l.ring) - 1)
	case l.blocks != nil && l.n > minBlocked && (l.head+1)&blockMask != 0:
		slot = l.blocks.at(l.head)
		l.head++
	default:
		return l.RemoveAt(0)
	}
	l.n--
	v, *slot = *slot, v
	return v, true
}

// PopBack removes and returns the last element. It reports false if the list
// is empty.
//
// Cost: O(1). Redis: RPOP.
func (l *List[T]) PopBack() (v T, ok bool) {
	var slot *T
	switch p := l.head + l.n - 1; {
	case l.blocks == nil && l.n > l.ringFloor():
		slot = &l.ring[p&(len(l.ring)-1)]
	case l.blocks != nil && l.n > minBlocked && p&blockMask != 0:
		slot = l.blocks.at(p)
	default:
		return l.RemoveAt(-1)
	}
	l.n--
	v, *slot = *slot, v
	return v, true
}

// Pop is [List.PopFront] or [List.PopBack], as end says.
func (l *List[T]) Pop(end End) (v T, ok bool) {
	if end == Front {
		return l.PopFront()
	}
	return l.PopBack()
}

// Move pops an element from one end of src, pushes it at one end of dst and
// returns it. The two may be the same list. Move reports false, and changes
// nothing, if src is empty or either list is nil.
//
// Cost: O(1). Redis: LMOVE.
func Move[T any](src, dst *List[T], from, to End) (v T, ok bool) {
	if src == nil || dst == nil {
		return v, false
	}
	if v, ok = src.Pop(from); ok {
		dst.Push(to, v)
	}
	return v, ok
}
