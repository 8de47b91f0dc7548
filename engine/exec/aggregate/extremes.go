package aggregate

import (
	"cmp"
	"math"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// The functions in this file keep one value of each group: min, max, min_by, max_by, first, last and the bitwise ones.

// fold combines integers by the operation that a function is named for.
type fold struct {
	account *memory.Account
	name    string
	values  []int64
}

func (f *fold) resize(groups int) {
	var identity int64
	switch f.name {
	case "min":
		identity = math.MaxInt64
	case "max":
		identity = math.MinInt64
	case "bit_and":
		identity = -1
	}
	f.values = resized(f.account, f.values, groups, identity)
}

func (f *fold) add(args []*vector.Vector, groups []int32) error {
	kept, values := f.values, args[0].Slots[:len(groups)]
	// With few groups a new extreme is rare, and a branch spares the store. With many it is a coin toss.
	switch few := len(kept) <= simd.FewGroups; {
	case len(kept) == 1 && f.name == "min":
		least, _ := simd.Extremes(values)
		kept[0] = min(kept[0], least)
	case len(kept) == 1 && f.name == "max":
		_, greatest := simd.Extremes(values)
		kept[0] = max(kept[0], greatest)
	case f.name == "min" && few:
		for i, g := range groups {
			if values[i] < kept[g] {
				kept[g] = values[i]
			}
		}
	case f.name == "max" && few:
		for i, g := range groups {
			if values[i] > kept[g] {
				kept[g] = values[i]
			}
		}
	case f.name == "min":
		for i, g := range groups {
			kept[g] = min(kept[g], values[i])
		}
	case f.name == "max":
		for i, g := range groups {
			kept[g] = max(kept[g], values[i])
		}
	case f.name == "bit_and":
		for i, g := range groups {
			kept[g] &= values[i]
		}
	case f.name == "bit_or":
		for i, g := range groups {
			kept[g] |= values[i]
		}
	default:
		for i, g := range groups {
			kept[g] ^= values[i]
		}
	}
	return nil
}

func (b *builder) folded() function {
	g := b.gate(notNull, b.args[0])
	f := attach(b, g, b.call.Name, &fold{account: b.set.account, name: b.call.Name}, b.args[0])
	emptiness := b.emptiness(g)
	return firstBuffer(func(from, to int) []*vector.Vector {
		return []*vector.Vector{{Type: b.call.Type, Slots: f.values[from:to], Nulls: emptiness(from, to)}}
	})
}

// best keeps the least or greatest value of its first argument, and with it the value of a second if it has one.
type best struct {
	// sign is 1 for the greatest and -1 for the least.
	sign          int
	value, fellow *cells
}

func (s *best) resize(groups int) {
	if s.value.resize(groups); s.fellow != nil {
		s.fellow.resize(groups)
	}
}

func (s *best) add(args []*vector.Vector, groups []int32) error {
	v, kept := args[0], &s.value.Vector
	// As in Spark, a tie leaves min and max as they are, and gives min_by and max_by the later row.
	enough := simd.Count(s.fellow == nil)
	floating, floats, keptFloats, sign := v.Type.IsFloating(), v.Floats(), kept.Floats(), float64(s.sign)
	for i, g := range groups {
		if floating && sign*floats[i] < sign*keptFloats[g] && !kept.Nulls[g] { // the usual case, without a call
			continue
		}
		if kept.Nulls[g] || s.sign*vector.Compare(v, i, kept, int(g)) >= enough {
			if s.value.set(g, v, i); s.fellow != nil {
				s.fellow.set(g, args[1], i)
			}
		}
	}
	if s.fellow != nil {
		return cmp.Or(s.value.settle(), s.fellow.settle())
	}
	return s.value.settle()
}

func (b *builder) extreme(greatest bool) function {
	x := b.args[0]
	if t := x.Type; !t.IsBytes() && !t.IsFloating() && !t.IsWide() && t.Kind != types.Array {
		return b.folded()
	}
	s := attach(b, b.gate(notNull, x), b.call.Name, &best{sign: 2*simd.Count(greatest) - 1, value: b.cells(x.Type)}, x)
	return firstBuffer(func(from, to int) []*vector.Vector { return []*vector.Vector{s.value.view(from, to)} })
}

func (b *builder) extremeBy(greatest bool) function {
	x, by := b.args[0], b.args[1]
	s := attach(b, b.gate(notNull, by), b.call.Name, &best{2*simd.Count(greatest) - 1, b.cells(by.Type), b.cells(x.Type)}, by, x)
	return firstBuffer(func(from, to int) []*vector.Vector {
		return []*vector.Vector{s.fellow.view(from, to), s.value.view(from, to)}
	})
}

// picked keeps the value of the first or last row.
type picked struct {
	last  bool
	value *cells
	isSet []bool
}

func (s *picked) resize(groups int) {
	s.value.resize(groups)
	s.isSet = resized(s.value.account, s.isSet, groups, false)
}

func (s *picked) add(args []*vector.Vector, groups []int32) error {
	for i, g := range groups {
		if s.last || !s.isSet[g] {
			s.isSet[g] = true
			s.value.set(g, args[0], i)
		}
	}
	return s.value.settle()
}

func (b *builder) pick(last bool) function {
	var g *gate
	switch {
	case b.merging:
		g = b.gate(isTrue, b.args[1])
	case b.call.IgnoreNulls:
		g = b.gate(notNull, b.args[0])
	default:
		g = b.gate(notNull)
	}
	s := attach(b, g, b.call.Name, &picked{last: last, value: b.cells(b.call.Type)}, b.args[0])
	var isSet vector.Buffer
	return firstBuffer(func(from, to int) []*vector.Vector {
		return []*vector.Vector{s.value.view(from, to), flags(&isSet, s.isSet[from:to], to-from)}
	})
}
