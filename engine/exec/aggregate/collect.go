package aggregate

import (
	"math"

	"github.com/aqebench/aqebench/engine/vector"
)

// The functions in this file read a bag: collect_list, collect_set, listagg and mode.

func (b *builder) collect(distinct bool) function {
	s := b.bag(distinct, false)
	var out, elems vector.Buffer
	var entries []int32
	return function{s.buffers, func(from, to int) (*vector.Vector, error) {
		spans := out.Reset(b.call.Type, to-from).Spans()
		entries = entries[:0]
		for g := from; g < to; g++ {
			members := s.of(g)
			spans[g-from] = vector.Span{Start: uint32(len(entries)), Len: uint32(len(members))}
			entries = append(entries, members...)
		}
		out.Elems = elems.Take(s.values(), entries)
		return &out.Vector, nil
	}}
}

func (b *builder) joined() function {
	s := b.bag(false, false)
	var separator string
	if len(b.call.Args) > 1 {
		separator = b.call.Args[1].Value.Str
	}
	var out vector.Buffer
	var data []byte
	join := func(from, to int) (*vector.Vector, error) {
		spans := out.Reset(b.call.Type, to-from).Spans()
		data = data[:0]
		for g := from; g < to; g++ {
			start, members := len(data), s.of(g)
			for i, entry := range members {
				if i > 0 {
					data = append(data, separator...)
				}
				data = append(data, s.values().BytesAt(int(entry))...)
			}
			if len(data) > math.MaxUint32 {
				return nil, errTooManyValues()
			}
			if spans[g-from] = (vector.Span{Start: uint32(start), Len: uint32(len(data) - start)}); len(members) == 0 {
				out.AddNulls()[g-from] = true
			}
		}
		out.Bytes = data
		return &out.Vector, nil
	}
	if b.set.sparkSizes {
		return function{s.buffers, join}
	}
	// Joining is associative, so each map task does its share, and a hot key leaves the last phase only a few long values.
	return function{func(from, to int) ([]*vector.Vector, error) {
		joined, err := join(from, to)
		if err != nil {
			return nil, err
		}
		return s.buffersOf(joined)
	}, join}
}

func (b *builder) mode() function {
	s := b.bag(true, true)
	out := b.cells(b.call.Type)
	return function{s.buffers, func(from, to int) (*vector.Vector, error) {
		out.resize(0)
		out.resize(to - from)
		values := s.values()
		for g := from; g < to; g++ {
			winner := -1
			for _, entry := range s.of(g) {
				if winner < 0 || s.weights[entry] > s.weights[winner] ||
					s.weights[entry] == s.weights[winner] && vector.Compare(values, int(entry), values, winner) < 0 {
					winner = int(entry)
				}
			}
			if winner >= 0 {
				out.set(int32(g-from), values, winner)
			}
		}
		err := out.settle()
		return out.view(0, to-from), err
	}}
}
