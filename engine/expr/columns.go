package expr

// ColumnSet is a set of column ids. The zero ColumnSet is empty. Copies share memory, so only a set's maker adds to it.
type ColumnSet struct{ words []uint64 }

// Defined returns the ids of a list of columns and aliases.
func Defined(named []*Expr) ColumnSet {
	var set ColumnSet
	for _, e := range named {
		set.Add(e.ID)
	}
	return set
}

// Used returns the columns that the expressions read.
func Used(list ...*Expr) ColumnSet {
	var set ColumnSet
	set.AddUsed(list...)
	return set
}

// Add puts id in the set.
func (s *ColumnSet) Add(id ID) {
	if missing := int(id/64) + 1 - len(s.words); missing > 0 {
		s.words = append(s.words, make([]uint64, missing)...)
	}
	s.words[id/64] |= 1 << (id % 64)
}

// AddUsed puts in the set the columns that the expressions read.
func (s *ColumnSet) AddUsed(list ...*Expr) {
	for _, e := range list {
		if e == nil {
			continue
		}
		if e.Kind == Column {
			s.Add(e.ID)
		}
		s.AddUsed(e.Args...)
		s.AddUsed(e.Filter)
	}
}

// Has reports whether id is in the set.
func (s ColumnSet) Has(id ID) bool { return s.word(int(id/64))&(1<<(id%64)) != 0 }

// IsEmpty reports whether the set has no column.
func (s ColumnSet) IsEmpty() bool { return len(s.words) == 0 }

// SubsetOf reports whether every column of s is in other.
func (s ColumnSet) SubsetOf(other ColumnSet) bool {
	for i, word := range s.words {
		if word&^other.word(i) != 0 {
			return false
		}
	}
	return true
}

// Intersects reports whether the sets share a column.
func (s ColumnSet) Intersects(other ColumnSet) bool {
	for i, word := range s.words {
		if word&other.word(i) != 0 {
			return true
		}
	}
	return false
}

// Keep returns those of the columns and aliases that are in the set.
func (s ColumnSet) Keep(named []*Expr) []*Expr {
	kept := make([]*Expr, 0, len(named))
	for _, e := range named {
		if s.Has(e.ID) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (s ColumnSet) word(i int) uint64 {
	if i < len(s.words) {
		return s.words[i]
	}
	return 0
}
