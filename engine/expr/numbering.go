package expr

import "hash/maphash"

// Numbering gives expressions their positions in a list without repeats, in a time that does not grow with the list.
// The zero Numbering is empty.
type Numbering struct {
	// List holds the first of each set of expressions that are the same.
	List     []*Expr
	byDigest map[uint64][]int
}

// Add returns where e stands in the list, and whether it had to be added.
func (n *Numbering) Add(e *Expr) (position int, added bool) {
	key := digest(e, digestDepth)
	for _, at := range n.byDigest[key] {
		if n.List[at].Same(e) {
			return at, false
		}
	}
	if n.byDigest == nil {
		n.byDigest = map[uint64][]int{}
	}
	n.List, n.byDigest[key] = append(n.List, e), append(n.byDigest[key], len(n.List))
	return len(n.List) - 1, true
}

// digestDepth bounds the work of a digest, so that compiling a deep expression stays linear.
const digestDepth = 6

var digestSeed = maphash.MakeSeed()

// digest is equal for expressions that are the same.
func digest(e *Expr, depth int) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	if e.Kind == Column || e.Kind == Outer || e.Kind == Variable || e.Kind == Alias {
		return uint64(e.ID) * multiplier
	}
	sum := maphash.String(digestSeed, e.Name) + maphash.String(digestSeed, e.Value.Str) + uint64(e.Value.Int)<<16 +
		uint64(e.Type.Kind)<<8 + uint64(e.Type.Scale)
	if depth > 0 {
		for _, arg := range e.Args {
			sum = (sum^sum>>29)*multiplier + digest(arg, depth-1)
		}
		if e.Filter != nil {
			sum += digest(e.Filter, depth-1)
		}
	}
	return sum
}
