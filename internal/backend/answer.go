package backend

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/aqebench/aqebench/results"
)

// Answer identifies the result's rows, whatever their order and whichever engine made them.
// Floating-point values count to about seven digits, since their last ones depend on the order of summation.
func (r *Result) Answer() results.Answer {
	floating := make([]bool, len(r.Columns))
	for i, column := range r.Columns {
		floating[i] = column.IsFloating()
	}
	var rows int64
	var sum uint64
	var encoded []byte
	for row := range r.Rows {
		encoded = encoded[:0]
		for i, value := range row {
			encoded = appendValue(encoded, value, floating[i])
		}
		hash := sha256.Sum256(encoded)
		rows, sum = rows+1, sum+binary.BigEndian.Uint64(hash[:])
	}
	return results.Answer{Rows: rows, Digest: fmt.Sprintf("%016x", sum)}
}

// Each encoded value starts with its kind.
const (
	nullValue byte = iota
	textValue
	floatingValue
)

func appendValue(encoded []byte, value *string, floating bool) []byte {
	if value == nil {
		return append(encoded, nullValue)
	}
	if floating {
		if number, err := strconv.ParseFloat(*value, 64); err == nil && !math.IsNaN(number) {
			return binary.BigEndian.AppendUint64(append(encoded, floatingValue), bucket(number))
		}
	}
	return append(binary.BigEndian.AppendUint32(append(encoded, textValue), uint32(len(*value))), *value...)
}

// bucket gives numbers that differ only by rounding the same value. Its edges lie at an arbitrary offset,
// away from the round numbers, decimal or binary, that sums tend to land on.
func bucket(number float64) uint64 {
	const (
		droppedBits = 28
		edge        = 0x9e3779b
		// What is left when terms cancel is noise.
		negligible = 1e-12
	)
	if math.Abs(number) < negligible {
		return 0
	}
	return (math.Float64bits(number) + edge) >> droppedBits
}
