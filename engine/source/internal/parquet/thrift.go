package parquet

import (
	"encoding/binary"
	"iter"
)

// The types of Thrift's compact protocol.
const (
	thriftStop = iota
	thriftTrue
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
	thriftUUID
)

const maxThriftDepth = 32

// thrift reads the compact protocol in place. Every query parses its files' footers again,
// and the generated code takes many times as long (see BenchmarkFooter).
// After a fault it reads zeros, so a caller checks failed once, at the end.
type thrift struct {
	data   []byte
	at     int
	failed bool
	// pending is the type of the value that comes next, until it has been read.
	pending byte
}

func (t *thrift) fail() { t.failed, t.at = true, len(t.data) }

func (t *thrift) byte() byte {
	if t.at >= len(t.data) {
		t.failed = true
		return 0
	}
	t.at++
	return t.data[t.at-1]
}

func (t *thrift) uvarint() uint64 {
	n, size := binary.Uvarint(t.data[t.at:])
	if size <= 0 {
		t.fail()
		return 0
	}
	t.at += size
	return n
}

func (t *thrift) varint() int64 {
	n := t.uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

func (t *thrift) take(n uint64) []byte {
	if n > uint64(len(t.data)-t.at) {
		t.fail()
		return nil
	}
	t.at += int(n)
	return t.data[t.at-int(n) : t.at]
}

// expect reports whether the pending value has a type from first to last, and skips it if not.
func (t *thrift) expect(first, last byte) bool {
	kind := t.pending
	t.pending = thriftStop
	if kind < first || kind > last {
		t.skip(kind, 0)
		return false
	}
	return true
}

func (t *thrift) int() int64 {
	if t.pending == thriftByte {
		t.pending = thriftStop
		return int64(int8(t.byte()))
	}
	if !t.expect(thriftI16, thriftI64) {
		return 0
	}
	return t.varint()
}

func (t *thrift) bool() bool { return t.expect(thriftTrue, thriftTrue) }

func (t *thrift) bytes() []byte {
	if !t.expect(thriftBinary, thriftBinary) {
		return nil
	}
	return t.take(t.uvarint())
}

// fields yields the ids of the pending struct's fields, and skips the values that the caller leaves unread.
func (t *thrift) fields() iter.Seq[int] {
	return func(yield func(int) bool) {
		for id, ok := t.firstField(); ok && yield(id); id, ok = t.nextField(id) {
		}
	}
}

func (t *thrift) firstField() (int, bool) {
	if !t.expect(thriftStruct, thriftStruct) {
		return 0, false
	}
	return t.nextField(0)
}

func (t *thrift) nextField(previous int) (int, bool) {
	if t.pending != thriftStop {
		t.skip(t.pending, 0)
	}
	header := t.byte()
	if t.pending = header & 15; t.pending == thriftStop {
		return 0, false
	}
	if header>>4 == 0 {
		return int(t.varint()), true
	}
	return previous + int(header>>4), true
}

// elements yields once for each element of the pending list, which the caller must read.
func (t *thrift) elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !t.expect(thriftList, thriftSet) {
			return
		}
		kind, size := t.listHeader()
		for i := 0; i < size && !t.failed; i++ {
			if t.pending = kind; kind <= thriftFalse {
				t.pending = thriftFalse
				if t.byte() == thriftTrue {
					t.pending = thriftTrue
				}
			}
			if !yield(i) {
				return
			}
		}
	}
}

func (t *thrift) listHeader() (kind byte, size int) {
	header := t.byte()
	count := uint64(header >> 4)
	if count == 15 {
		count = t.uvarint()
	}
	if count > uint64(len(t.data)-t.at) {
		t.fail()
		return 0, 0
	}
	return header & 15, int(count)
}

func (t *thrift) skip(kind byte, depth int) {
	if depth > maxThriftDepth {
		t.fail()
		return
	}
	switch kind {
	case thriftStop, thriftTrue, thriftFalse:
	case thriftByte:
		t.byte()
	case thriftI16, thriftI32, thriftI64:
		t.uvarint()
	case thriftDouble:
		t.take(8)
	case thriftUUID:
		t.take(16)
	case thriftBinary:
		t.take(t.uvarint())
	case thriftList, thriftSet:
		element, size := t.listHeader()
		for ; size > 0 && !t.failed; size-- {
			t.skip(max(element, thriftByte), depth+1) // in a list a boolean takes a byte
		}
	case thriftStruct:
		for header := t.byte(); header&15 != thriftStop; header = t.byte() {
			if header>>4 == 0 {
				t.uvarint()
			}
			t.skip(header&15, depth+1)
		}
	default: // Parquet has no maps
		t.fail()
	}
}
