package simd

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"github.com/stretchr/testify/require"
)

// bothWays runs a test with the kernels that this processor has, and with plain loops alone.
func bothWays(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	had := hasAVX512
	defer func() { hasAVX512 = had }()
	t.Run("best", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	hasAVX512 = false
	t.Run("plain", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
}

func randomSlice[T byte | int32 | uint32 | int64](random *rand.Rand, n int, below uint64) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(random.Uint64N(below))
	}
	return s
}

func TestUnpack(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for round := range 660 {
			width, n, bit := round%33, 1+random.IntN(100), random.IntN(20)
			src := randomSlice[byte](random, (bit+n*width+7)/8+random.IntN(2)*100, 256)
			want, largest := make([]int32, n+1), uint32(0)
			for i := range n {
				for j := range width {
					at := bit + i*width + j
					want[i] |= int32(src[at/8]>>(at%8)&1) << j
				}
				largest = max(largest, uint32(want[i]))
			}
			got := make([]int32, n+1)
			require.Equal(t, largest, Unpack(got[:n], src, bit, width))
			require.Equal(t, want, got)
		}
	})
}

func picked[T any](src []T, rows []int32) []T {
	all := make([]T, len(rows))
	for i, row := range rows {
		all[i] = src[row]
	}
	return all
}

func TestPickAndLookup(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for range 300 {
			var rows []int32
			row, step := int32(0), 2+random.Int32N(6)
			for range random.IntN(400) {
				row += random.Int32N(step) + random.Int32N(101)/100*70
				rows = append(rows, row)
			}
			narrow, wide := randomSlice[int32](random, int(row)+1, 1<<32), randomSlice[int64](random, int(row)+1, 1<<63)
			gotNarrow, gotWide := make([]int32, len(rows)), make([]int64, len(rows))
			PickInt32(gotNarrow, narrow, rows)
			require.Equal(t, picked(narrow, rows), gotNarrow)
			PickInt64(gotWide, wide, rows)
			require.Equal(t, picked(wide, rows), gotWide)

			table := randomSlice[int64](random, 1+random.IntN(80), 1<<63)
			codes := randomSlice[int32](random, len(rows), uint64(len(table)))
			Lookup(gotWide, table, codes)
			require.Equal(t, picked(table, codes), gotWide)
		}
	})
}

func TestKeepCodes(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for round := range 120 {
			entries := []int{3, 1024, 1025, 4096, 9000}[round%5]
			set, codes := randomSlice[uint32](random, BitSetWords(entries), 1<<32), randomSlice[int32](random, random.IntN(200), uint64(entries))
			var rows []int32
			if round%2 == 1 {
				rows = randomSlice[int32](random, len(codes), 1000)
			}
			want, got := []int32{}, make([]int32, len(codes))
			for i, code := range codes {
				if set[code/32]&(1<<(code%32)) != 0 {
					want = append(want, int32(i))
				}
			}
			if rows != nil {
				want = picked(rows, want)
			}
			require.Equal(t, want, got[:KeepCodes(got, codes, set, rows)])
		}
	})
}

func TestFindMarks(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for round := range uint64(100) {
			data := randomSlice[byte](random, random.IntN(500), 1+round)
			want, got := []int32{}, make([]int32, len(data))
			for i, x := range data {
				if x == 0 || x == 1 || x == 7 {
					want = append(want, int32(i))
				}
			}
			require.Equal(t, want, got[:FindMarks(got, data, 0, 1, 7)])
		}
	})
}

// snappyTexts are the kinds of page that Parquet files hold.
func snappyTexts(random *rand.Rand, size int) map[string][]byte {
	texts := map[string][]byte{"noise": randomSlice[byte](random, size, 256)}
	words, key := strings.Fields("the quick brown foxes jump over some lazy dogs while packages sleep furiously among regular deposits"), uint64(0)
	for name, more := range map[string]func([]byte) []byte{
		"prices":        func(b []byte) []byte { return binary.LittleEndian.AppendUint64(b, random.Uint64N(1e7)) },
		"repeated keys": func(b []byte) []byte { key += random.Uint64N(4) / 3; return binary.LittleEndian.AppendUint64(b, key) },
		"words":         func(b []byte) []byte { return append(append(b, words[random.IntN(len(words))]...), ' ') },
		"mixture": func(b []byte) []byte {
			return append(b, bytes.Repeat(randomSlice[byte](random, 1+random.IntN(90), 256), 1+random.IntN(4))...)
		},
	} {
		for len(texts[name]) < size {
			texts[name] = more(texts[name])
		}
	}
	return texts
}

func snappyBuffer(size int, block []byte) []byte {
	return slices.Clip(append(make([]byte, size+SnappyGap), block...))
}

func TestUnsnappy(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for _, size := range []int{1, 300, 5000, 200_000} {
			for name, text := range snappyTexts(random, size) {
				block := snappy.Encode(nil, text)
				buffer := snappyBuffer(len(text), block)
				n, valid := Unsnappy(buffer, len(text))
				require.True(t, valid && bytes.Equal(text, buffer[:n]), "%d bytes of %s", size, name)

				buffer = snappyBuffer(len(text), block[:len(block)/2+1])
				n, valid = Unsnappy(buffer, len(text))
				require.True(t, valid && bytes.HasPrefix(text, buffer[:n]) && n >= len(text)/4-100, "half of %d bytes of %s", size, name)
			}
		}
	})
}

func FuzzUnsnappy(f *testing.F) {
	for _, text := range snappyTexts(rand.New(rand.NewPCG(1, 2)), 3000) {
		f.Add(snappy.Encode(nil, text))
	}
	f.Fuzz(func(t *testing.T, block []byte) {
		size, err := snappy.DecodedLen(block)
		if err != nil || size > 1<<20 {
			return
		}
		buffer := snappyBuffer(size, block)
		n, valid := Unsnappy(buffer, size)
		require.Equal(t, block, buffer[size+SnappyGap:])
		if want, err := snappy.DecodeStrict(nil, block); err == nil {
			require.True(t, valid && bytes.Equal(want, buffer[:n]))
		}
	})
}

func BenchmarkSnappy(b *testing.B) {
	for name, text := range snappyTexts(rand.New(rand.NewPCG(1, 2)), 1<<20) {
		block := snappy.Encode(nil, text)
		buffer := snappyBuffer(len(text), block)
		b.Run(name+"/ours", func(b *testing.B) {
			for b.SetBytes(int64(len(text))); b.Loop(); {
				Unsnappy(buffer, len(text))
			}
		})
		b.Run(name+"/s2", func(b *testing.B) {
			for b.SetBytes(int64(len(text))); b.Loop(); {
				_, _ = s2.Decode(buffer, block)
			}
		})
	}
}

func TestLocateValues(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for range 50 {
			levels := randomSlice[int32](random, random.IntN(100), 3)
			nulls, positions := make([]bool, len(levels)), make([]int32, len(levels))
			values, seen := LocateValues(nulls, positions, levels, 2), 0
			for i, level := range levels {
				seen += int(level / 2)
				require.Equal(t, level != 2, nulls[i])
				require.EqualValues(t, max(seen-1, 0), positions[i])
			}
			require.Equal(t, seen, values)
		}
	})
}

func TestUnpackRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 260 {
		width, src, want, ends := round%26, make([]byte, 0, 1<<15), []int32{}, map[int]int{}
		for range 10 {
			if n := 1 + random.IntN(70); random.IntN(2) == 0 {
				value := random.Uint32N(1 << width)
				src = append(binary.AppendUvarint(src, uint64(2*n)), binary.LittleEndian.AppendUint32(nil, value)[:(width+7)/8]...)
				want = append(want, slices.Repeat([]int32{int32(value)}, n)...)
			} else {
				packed, values := randomSlice[byte](random, n*width, 256), make([]int32, 8*n)
				Unpack(values, packed, 0, width)
				src, want = append(binary.AppendUvarint(src, uint64(2*n+1)), packed...), append(want, values...)
			}
			ends[len(want)] = len(src)
		}
		dst := make([]int32, random.IntN(2*len(want)))
		values, bytes, largest := UnpackRuns(dst, src, width)
		require.Equal(t, want[:values], dst[:values])
		require.Equal(t, ends[values], bytes)
		require.EqualValues(t, slices.Max(append(dst[:values], 0)), largest)
		require.True(t, !hasAVX512 || len(dst) < len(want)+40 || values == len(want))
	}
}
