package parquet

import (
	"encoding/binary"
	"math"

	"github.com/aqebench/aqebench/engine/internal/simd"
)

// hybrid decodes levels and dictionary codes: runs of one repeated value, mixed with runs of bit-packed values.
type hybrid struct {
	rest  []byte
	width int
	// left counts the values of the current run that are still to come.
	left int
	// packed is a bit-packed run, of which bit is the next. It is nil in a run of value.
	packed []byte
	bit    int
	value  uint32
}

func (h *hybrid) nextRun() error {
	header, size := binary.Uvarint(h.rest)
	if size <= 0 || header > math.MaxUint32 {
		return errShortPage
	}
	h.rest, h.left = h.rest[size:], int(header>>1)
	if header&1 == 1 {
		size, h.left = h.left*h.width, h.left*8
		if size > len(h.rest) { // the last run need not be padded
			size, h.left = len(h.rest), len(h.rest)*8/h.width
		}
		h.packed, h.bit, h.rest = h.rest[:size], 0, h.rest[size:]
		return nil
	}
	if size = (h.width + 7) / 8; size > len(h.rest) {
		return errShortPage
	}
	h.packed, h.value = nil, 0
	for i, b := range h.rest[:size] {
		h.value |= uint32(b) << (8 * i)
	}
	h.rest = h.rest[size:]
	return nil
}

// read fills dst and returns the largest value.
func (h *hybrid) read(dst []int32) (largest uint32, err error) {
	for len(dst) > 0 {
		if h.left == 0 {
			values, bytes, most := simd.UnpackRuns(dst, h.rest, h.width)
			dst, h.rest, largest = dst[values:], h.rest[bytes:], max(largest, most)
			if err := h.nextRun(); err != nil {
				return 0, err
			}
			continue
		}
		n := min(h.left, len(dst))
		if h.packed != nil {
			largest = max(largest, simd.Unpack(dst[:n], h.packed, h.bit, h.width))
			h.bit += n * h.width
		} else {
			largest = max(largest, h.value)
			fill(dst[:n], int32(h.value))
		}
		dst, h.left = dst[n:], h.left-n
	}
	return largest, nil
}

func (h *hybrid) skip(values int) error {
	for values > h.left {
		values -= h.left
		if err := h.nextRun(); err != nil {
			return err
		}
	}
	h.left, h.bit = h.left-values, h.bit+values*h.width
	return nil
}

// repeats reports whether the next values are all stored as runs of value. It does not move h.
func (h hybrid) repeats(value uint32, values int) bool {
	for ; values > 0; values -= h.left {
		if h.nextRun() != nil || h.packed != nil || h.value != value {
			return false
		}
	}
	return true
}

// fill doubles what it has written, since Go has no fast loop for any value but zero.
func fill(dst []int32, value int32) {
	dst[0] = value
	for done := 1; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}
