package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// bag keeps each group's values, in the order in which they came. An entry is a value, its group, and perhaps how often it came.
type bag struct {
	account           *memory.Account
	weighted, merging bool
	groups            int

	// entries has two columns, the group and the value. It belongs to distinct if that is set, and otherwise to list.
	entries  *vector.Batch
	distinct *hashtable.Groups
	list     *memory.Rows
	weights  []int64

	// starts and order arrange the entries by group. They are nil once entries have been added.
	starts, order []int32

	owners, encoded vector.Buffer
	decoded         *vector.Vector
	counts          []int64
	members         []int32
	samples         weightedKeys
}

// bag attaches a bag of the call's first argument, each value weighing as much as the weight argument says, if one is given.
func (b *builder) bag(distinct, weighted bool, weight ...int) *bag {
	s := &bag{account: b.set.account, weighted: weighted, merging: b.merging, decoded: vector.New(b.call.Args[0].Type)}
	kind, columns := "list", []types.Type{bigintType, s.decoded.Type}
	if distinct {
		kind, s.distinct = "set", hashtable.NewGroups(s.account, columns)
		s.entries = s.distinct.Keys()
	} else {
		s.list = memory.NewRows(s.account, columns)
		s.entries = &s.list.Batch
	}
	if weighted {
		kind = "weighted " + kind
	}
	args := b.args[:1:1]
	if !b.merging && len(weight) > 0 && weight[0] < len(b.args) {
		args = append(args, b.args[weight[0]])
	}
	return attach(b, b.gate(notNull, args...), kind, s, args...)
}

func (s *bag) values() *vector.Vector { return s.entries.Columns[1] }

func (s *bag) resize(groups int) {
	s.disarrange()
	if s.groups = groups; groups > 0 {
		return
	}
	if s.weights = s.weights[:0]; s.distinct != nil {
		s.distinct.Reset()
	} else {
		s.list.Clear()
	}
}

func (s *bag) disarrange() {
	memory.Free(s.account, s.starts)
	memory.Free(s.account, s.order)
	s.starts, s.order = nil, nil
}

func (s *bag) add(args []*vector.Vector, groups []int32) error {
	s.disarrange()
	if s.merging {
		return s.merge(args[0], groups)
	}
	owners := s.owners.Reset(bigintType, len(groups))
	for i, g := range groups {
		owners.Slots[i] = int64(g)
	}
	if len(args) == 1 {
		s.counts = vector.Resize(s.counts, len(groups))
		vector.Fill(s.counts, 1)
		return s.insert(owners, args[0], s.counts)
	}
	for _, frequency := range args[1].Slots {
		if frequency < 0 {
			return types.Errorf("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "a percentile's frequency must not be negative, but one is %d", frequency)
		}
	}
	return s.insert(owners, args[0], args[1].Slots)
}

func (s *bag) insert(owners, values *vector.Vector, weights []int64) error {
	if s.entries.Rows+owners.Len() > math.MaxInt32 {
		return errTooManyValues()
	}
	columns := []*vector.Vector{owners, values}
	if s.distinct == nil {
		if s.weighted {
			s.weights = append(memory.Grow(s.account, s.weights, len(weights)), weights...)
		}
		return s.list.Append(&vector.Batch{Columns: columns, Rows: owners.Len()})
	}
	ids, err := s.distinct.Assign(columns)
	if s.weighted && err == nil {
		s.weights = resized(s.account, s.weights, s.distinct.Len(), 0)
		addUntilOverflow(s.weights, weights, ids)
	}
	return err
}

// of returns the entries of a group. They are the caller's to change until the next call.
func (s *bag) of(g int) []int32 {
	if s.starts == nil {
		owners := memory.Alloc[int32](s.account, s.entries.Rows)
		for i, owner := range s.entries.Columns[0].Slots {
			owners[i] = int32(owner)
		}
		s.starts, s.order = hashtable.Arrange(s.account, owners, s.groups)
		memory.Free(s.account, owners)
	}
	from, to := s.starts[g], s.starts[g+1]
	s.members = memory.Resize(s.account, s.members, int(to-from))
	if s.order != nil {
		copy(s.members, s.order[from:to])
		return s.members
	}
	for i := range s.members {
		s.members[i] = from + int32(i)
	}
	return s.members
}

// buffers writes each group as the number of its entries and then each one's value and weight.
// Zeros fill it up to the length of Spark's form, so that shuffles are as large as Spark's.
func (s *bag) buffers(from, to int) ([]*vector.Vector, error) {
	data := s.encoded.Bytes[:0]
	out, values := s.encoded.Reset(types.Of(types.Binary), to-from), s.values()
	for g := from; g < to; g++ {
		start, entries := len(data), s.of(g)
		data = binary.LittleEndian.AppendUint32(data, uint32(len(entries)))
		for _, entry := range entries {
			if data = appendValue(data, values, int(entry)); s.weighted {
				data = binary.AppendUvarint(data, uint64(s.weights[entry]))
			}
		}
		data = append(data, make([]byte, max(0, start+s.sparkLength(entries)-len(data)))...)
		if len(data) > math.MaxUint32 {
			return nil, errTooManyValues()
		}
		out.Spans()[g-from] = vector.Span{Start: uint32(start), Len: uint32(len(data) - start)}
	}
	out.Bytes = data
	return []*vector.Vector{out}, nil
}

// buffersOf writes each value as the buffer of a group that has no other, and a NULL as that of an empty one.
func (s *bag) buffersOf(values *vector.Vector) ([]*vector.Vector, error) {
	data := s.encoded.Bytes[:0]
	out := s.encoded.Reset(types.Of(types.Binary), values.Len())
	for row := range values.Len() {
		start := len(data)
		if data = binary.LittleEndian.AppendUint32(data, uint32(simd.Count(!values.IsNull(row)))); !values.IsNull(row) {
			data = appendValue(data, values, row)
		}
		if len(data) > math.MaxUint32 {
			return nil, errTooManyValues()
		}
		out.Spans()[row] = vector.Span{Start: uint32(start), Len: uint32(len(data) - start)}
	}
	out.Bytes = data
	return []*vector.Vector{out}, nil
}

func errTooManyValues() error {
	return types.Errorf("COLUMN_TOO_LARGE", "an aggregate cannot collect more than 4 GB for one batch of groups")
}

// sparkLength is that of a row for each value and count, each after its length, or else that of a row with one array.
func (s *bag) sparkLength(entries []int32) int {
	values, n := s.values(), len(entries)
	length := 24 + memory.Pad8((n+7)/8) + memory.Pad8(n*int(min(values.Type.DefaultSize(), 8)))
	if s.weighted {
		length = 28*n + 4
	}
	if values.Type.IsBytes() {
		for _, entry := range entries {
			length += memory.Pad8(int(values.Spans()[entry].Len))
		}
	}
	return length
}

// mergeRows is how many entries are decoded before they are added.
const mergeRows = 4096

func (s *bag) merge(buffers *vector.Vector, groups []int32) error {
	owners := s.owners.Reset(bigintType, mergeRows)
	flush := func() error {
		filled := owners.Slice(0, len(s.counts))
		err := s.insert(&filled, s.decoded, s.counts)
		s.decoded.Clear()
		s.counts = s.counts[:0]
		return err
	}
	for row, g := range groups {
		data := buffers.BytesAt(row)
		entries := binary.LittleEndian.Uint32(data)
		data = data[4:]
		for range entries {
			data = readValue(s.decoded, data)
			weight, length := uint64(1), 0
			if s.weighted {
				weight, length = binary.Uvarint(data)
			}
			owners.Slots[len(s.counts)] = int64(g)
			if s.counts, data = append(s.counts, int64(weight)), data[length:]; len(s.counts) == mergeRows {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	if len(s.counts) == 0 {
		return nil
	}
	return flush()
}

// appendValue writes a value that is not NULL in no more bytes than Spark does.
func appendValue(data []byte, v *vector.Vector, row int) []byte {
	slot := uint64(v.Slots[row])
	switch t := v.Type; {
	case t.IsBytes():
		return append(binary.LittleEndian.AppendUint32(data, v.Spans()[row].Len), v.BytesAt(row)...)
	case t.Kind == types.Array:
		span := v.Spans()[row]
		data = binary.LittleEndian.AppendUint32(data, span.Len)
		for i := int(span.Start); i < int(span.Start)+int(span.Len); i++ {
			if data = append(data, byte(simd.Count(v.Elems.IsNull(i)))); !v.Elems.IsNull(i) {
				data = appendValue(data, v.Elems, i)
			}
		}
		return data
	case t.IsWide():
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, slot), uint64(v.High(row)))
	case t.Kind == types.Float:
		slot = uint64(math.Float32bits(float32(v.Floats()[row])))
	}
	return binary.LittleEndian.AppendUint64(data, slot)[:len(data)+int(v.Type.DefaultSize())]
}

// readValue adds to v what appendValue wrote, and returns the rest of the data.
func readValue(v *vector.Vector, data []byte) []byte {
	switch t := v.Type; {
	case t.IsBytes():
		length := binary.LittleEndian.Uint32(data)
		appendSpan(v, len(v.Bytes), length)
		v.Bytes = append(v.Bytes, data[4:4+length]...)
		return data[4+length:]
	case t.Kind == types.Array:
		length := binary.LittleEndian.Uint32(data)
		appendSpan(v, v.Elems.Len(), length)
		data = data[4:]
		for range length {
			if data[0] == 0 {
				data = readValue(v.Elems, data[1:])
			} else {
				v.Elems.AppendValue(types.NullValue())
				data = data[1:]
			}
		}
		return data
	case t.IsWide():
		v.AppendValue(types.Value{Int: int64(binary.LittleEndian.Uint64(data)), High: int64(binary.LittleEndian.Uint64(data[8:]))})
		return data[16:]
	}
	var word [8]byte
	width := copy(word[8-v.Type.DefaultSize():], data)
	slot := int64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*width)
	if v.Type.Kind == types.Float {
		slot = types.FloatValue(float64(math.Float32frombits(uint32(slot)))).Int
	}
	appendSlot(v, slot)
	return data[width:]
}

func appendSlot(v *vector.Vector, slot int64) {
	if v.Slots = append(v.Slots, slot); v.Nulls != nil {
		v.Nulls = append(v.Nulls, false)
	}
}

func appendSpan(v *vector.Vector, start int, length uint32) {
	appendSlot(v, 0)
	v.Spans()[v.Len()-1] = vector.Span{Start: uint32(start), Len: length}
}
