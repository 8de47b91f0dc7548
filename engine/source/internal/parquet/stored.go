package parquet

import (
	"encoding/binary"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// stored is values in their plain form: side by side in data if they have one width, and otherwise at spans within it.
type stored struct {
	data  []byte
	spans []int64
	count int
}

// span returns the slot that holds a vector.Span.
func span(start, length int) int64 { return int64(start) | int64(length)<<32 }

// decode returns the values at the given ascending positions, or all for nil. The result may be a view of s.
func (s stored) decode(c *Column, positions []int32, out *vector.Buffer) (*vector.Vector, error) {
	count := s.count
	if positions != nil {
		count = len(positions)
	}
	v := out.Reset(c.valueType(), count)
	switch {
	case c.physical >= storedBytes && v.Type.Kind == types.Decimal:
		return v, s.decodeDecimals(c.width, positions, out)
	case c.physical == storedBytes:
		v.Bytes = s.data
		pickSlots(v, s.spans, positions)
	case c.physical == storedFixedBytes:
		v.Bytes = s.data
		for i := range v.Slots {
			v.Slots[i] = span(positionOf(positions, i)*c.width, c.width)
		}
	case c.physical == storedInt96:
		for i := range v.Slots {
			v.Slots[i] = int96Micros(s.data[positionOf(positions, i)*c.width:])
		}
	case c.physical == storedFloat:
		widen(v.Floats(), memory.View[float32](s.data), positions)
	case c.physical == storedInt32 && c.unsigned:
		widen(v.Slots, memory.View[uint32](s.data), positions)
	case c.physical == storedInt32:
		widen(v.Slots, memory.View[int32](s.data), positions)
	case (v.Type.Kind == types.Timestamp || v.Type.Kind == types.TimestampNTZ) && c.unit != micros:
		widen(v.Slots, memory.View[int64](s.data), positions)
		if c.unit == millis {
			vector.Rescale(v.Slots, 1000, 1)
		} else {
			vector.Rescale(v.Slots, 1, 1000)
		}
	default:
		if pickSlots(v, memory.View[int64](s.data), positions); c.unsigned {
			clear(out.AddHighs())
		}
	}
	if c.julian {
		return v, fromJulian(v)
	}
	return v, nil
}

func positionOf(positions []int32, i int) int {
	if positions == nil {
		return i
	}
	return int(positions[i])
}

func pickSlots(v *vector.Vector, slots []int64, positions []int32) {
	if positions == nil {
		v.Slots = slots[:v.Len():v.Len()]
	} else {
		simd.PickInt64(v.Slots, slots, positions)
	}
}

func widen[To int64 | float64, From int32 | uint32 | int64 | float32](dst []To, src []From, positions []int32) {
	if positions == nil {
		for i, value := range src[:len(dst)] {
			dst[i] = To(value)
		}
		return
	}
	for i, position := range positions[:len(dst)] {
		dst[i] = To(src[position])
	}
}

// int96Micros reads the nanoseconds of a day, then that day's Julian number.
func int96Micros(b []byte) int64 {
	const julianDayOf1970, microsPerDay = 2440588, 86400_000_000
	return (int64(int32(binary.LittleEndian.Uint32(b[8:])))-julianDayOf1970)*microsPerDay + int64(binary.LittleEndian.Uint64(b))/1000
}

// decodeDecimals reads big-endian integers. The column gets high words only if a value needs one.
func (s stored) decodeDecimals(width int, positions []int32, out *vector.Buffer) error {
	slots := out.Slots
	if width > 0 && width <= 8 && cap(s.data)-len(s.data) >= 8 {
		padded, unused := s.data[:len(s.data)+8], uint(64-8*width)&63
		for i := range slots {
			slots[i] = int64(binary.BigEndian.Uint64(padded[positionOf(positions, i)*width:])) >> unused
		}
		return nil
	}
	highs, wide := out.AddHighs(), false
	for i := range slots {
		position := positionOf(positions, i)
		start, length := position*width, width
		if width == 0 {
			start, length = int(uint32(s.spans[position])), int(s.spans[position]>>32)
		}
		highs[i], slots[i] = bigEndian128(s.data[start : start+length])
		wide = wide || highs[i] != slots[i]>>63
	}
	if !wide {
		out.Highs = nil
	} else if !out.Type.IsWide() {
		return damaged("a value is too large for %v", out.Type)
	}
	return nil
}

func bigEndian128(b []byte) (high, low int64) {
	if len(b) >= 8 {
		low = int64(binary.BigEndian.Uint64(b[len(b)-8:]))
	}
	switch {
	case len(b) >= 16:
		return int64(binary.BigEndian.Uint64(b[len(b)-16:])), low
	case len(b) > 8:
		return int64(binary.BigEndian.Uint64(b)) >> (8 * (16 - len(b))), low
	case len(b) > 0 && len(b) < 8:
		low = int64(int8(b[0]))
		for _, next := range b[1:] {
			low = low<<8 | int64(next)
		}
	}
	return low >> 63, low
}
