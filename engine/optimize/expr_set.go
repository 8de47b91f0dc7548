package optimize

import (
	"hash/maphash"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
)

// exprSet is a set of expressions in the order of their arrival. To it, a = b and b = a are one.
type exprSet struct {
	list   []*expr.Expr
	byHash map[uint64][]*expr.Expr
}

func setOf(list ...*expr.Expr) *exprSet {
	set := &exprSet{}
	set.add(list...)
	return set
}

// A search through a few expressions is quicker than hashing one.
const unhashedSetSize = 12

func (s *exprSet) add(list ...*expr.Expr) {
	for _, e := range list {
		if s.has(e) {
			continue
		}
		s.list = append(s.list, e)
		fresh := s.list[len(s.list)-1:]
		if s.byHash == nil {
			if len(s.list) <= unhashedSetSize {
				continue
			}
			s.byHash, fresh = map[uint64][]*expr.Expr{}, s.list
		}
		for _, member := range fresh {
			h := hashOf(member)
			s.byHash[h] = append(s.byHash[h], member)
		}
	}
}

func (s *exprSet) has(e *expr.Expr) bool {
	candidates := s.list
	if s.byHash != nil {
		candidates = s.byHash[hashOf(e)]
	}
	return slices.ContainsFunc(candidates, func(member *expr.Expr) bool { return equivalent(e, member) })
}

func isComparison(e *expr.Expr) bool {
	return e.Kind == expr.Call && len(e.Args) == 2 && expr.Mirrored(e.Name) != ""
}

func equivalent(a, b *expr.Expr) bool {
	same := a.Same(b) ||
		a.Kind == expr.Call && len(a.Args) == 2 && len(b.Args) == 2 && a.Args[0].Same(b.Args[1]) && a.Args[1].Same(b.Args[0]) && b.Is(expr.Mirrored(a.Name))
	return same && expr.Deterministic(a)
}

var hashSeed = maphash.MakeSeed()

// hashOf is the same for equivalent expressions: it ignores the names of calls, and the order of a pair of arguments.
func hashOf(e *expr.Expr) uint64 {
	switch e.Kind {
	case expr.Column:
		return maphash.Comparable(hashSeed, e.ID)
	case expr.Literal:
		return maphash.Comparable(hashSeed, e.Value.Int) ^ maphash.String(hashSeed, e.Value.Str)
	}
	var sum uint64
	for _, arg := range e.Args {
		sum += hashOf(arg)
	}
	return maphash.Comparable(hashSeed, sum)
}
