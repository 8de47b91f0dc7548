package shuffle

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/results"
)

func settingsWith(t testing.TB, texts map[string]string) *conf.Settings {
	settings, _, err := conf.Defaults().WithAll(texts)
	require.NoError(t, err)
	return settings
}

// write hashes each input, as a map task, on its first column.
func write(t testing.TB, budget *memory.Budget, settings *conf.Settings, columns []types.Type, reducers int, inputs ...vector.Reader) *Shuffle {
	s := New(budget.Account("Exchange"), settings, columns, len(inputs), reducers)
	for m, input := range inputs {
		account := budget.Account("Exchange")
		w := s.NewWriter(m, ByHash([]int{0}, reducers), account)
		vectortest.Drain(t, input, func(b *vector.Batch) { require.NoError(t, w.Write(b)) })
		_, err := w.Close()
		require.NoError(t, err)
		account.Close()
	}
	s.Finish()
	return s
}

func TestRowsAndSizesDependOnNeitherBatchesNorMemory(t *testing.T) {
	const reducers = 7
	random, columns := rand.New(rand.NewPCG(1, 1)), vectortest.Types
	var maps [][]vectortest.Row
	var blocks [][reducers][]vectortest.Row
	for m, count := range []int{3000, 0, 2, 900} {
		maps, blocks = append(maps, vectortest.Random(random, columns, count, 300, true)), append(blocks, [reducers][]vectortest.Row{})
		hashes := slices.Repeat([]int32{expr.HashSeed}, count)
		expr.HashInto(hashes, vectortest.Batch(columns, maps[m]).Columns[0])
		for i, hash := range hashes {
			reducer := (hash%reducers + reducers) % reducers
			blocks[m][reducer] = append(blocks[m][reducer], maps[m][i])
		}
	}
	var sizes []int64
	for _, limit := range []int64{1 << 30, 1 << 19, 1 << 14} {
		for _, batchRows := range vectortest.BatchSizes {
			var inputs []vector.Reader
			for _, rows := range maps {
				inputs = append(inputs, vectortest.Reader(columns, rows, batchRows))
			}
			budget := memory.NewBudget(limit, 1)
			s := write(t, budget, conf.Defaults(), columns, reducers, inputs...)
			if sizes == nil {
				sizes = s.BytesByReducer()
			}
			require.Equal(t, sizes, s.BytesByReducer())
			require.Equal(t, limit < 1<<30, s.account.Spilled() > 0)
			for _, r := range []results.BlockRange{{0, reducers, 0, 4}, {2, 5, 0, 4}, {3, 4, 0, 4}, {3, 4, 1, 4}, {0, 1, 1, 2}} {
				var want []vectortest.Row
				for _, m := range blocks[r[2]:r[3]] {
					want = append(want, slices.Concat(m[r[0]:r[1]]...)...)
				}
				vectortest.RequireSame(t, want, vectortest.Collect(t, s.NewReader(r, []int{0, 1, 2, 3, 4}, batchRows, budget.Account("Exchange"))))
				rows, _ := s.Size(r)
				require.EqualValues(t, len(want), rows)
			}
			s.Release()
			require.Zero(t, budget.Used())
		}
	}
}

func TestSparkRowLayout(t *testing.T) {
	columns := []types.Type{types.Of(types.Int), types.Of(types.String), types.DecimalOf(20, 0), types.Of(types.Double)}
	batch := vectortest.Batch(columns, []vectortest.Row{{{Int: -2}, {Str: "abc"}, types.DecimalValue(256), types.NullValue()}})
	require.Equal(t, "0800000000000000"+"feffffff00000000"+"0300000028000000"+"0200000030000000"+"0000000000000000"+
		"6162630000000000"+"01000000000000000000000000000000", hex.EncodeToString(appendRow(nil, batch, 0)))
}

func TestSizeArithmeticAgreesWithEncoding(t *testing.T) {
	columns := append(slices.Clone(vectortest.Types), types.ArrayOf(types.Of(types.SmallInt)), types.ArrayOf(types.ArrayOf(types.DecimalOf(30, 0))))
	batch := vectortest.Batch(columns, vectortest.Random(rand.New(rand.NewPCG(2, 2)), columns, 300, 200, true))
	for row := range batch.Rows {
		require.Len(t, appendRow(nil, batch, row), int(sparkSize(batch, row, row+1)))
	}
}

func TestRounding(t *testing.T) {
	for size, want := range map[int64]int64{1: 1, 66: 66, 1000: 1051, 1 << 20: 1104923, 64 << 20: 73216704} {
		require.Equal(t, want, roundUp(size))
	}
	reported := func(reducers int, texts map[string]string) (sizes []int64) {
		blocks := []block{{0, 1, 100}, {1, 1, 201}, {2, 1, 1 << 20}}
		roundSizes(blocks, reducers, settingsWith(t, texts))
		for _, b := range blocks {
			sizes = append(sizes, b.bytes)
		}
		return sizes
	}
	require.Equal(t, []int64{106, 207, 1104923}, reported(2000, nil))
	require.Equal(t, []int64{349625, 349625, 349625}, reported(2001, nil))
	require.Equal(t, []int64{150, 150, 1104923}, reported(2001, map[string]string{conf.AccurateBlockSize.Key: "1MB"}))
	require.Equal(t, []int64{150, 150, 1104923}, reported(2001, map[string]string{conf.AccurateBlockFactor.Key: "5", conf.MaxAccurateBlocks.Key: "1"}))
}

func TestCompressedSizeOfKnownInputs(t *testing.T) {
	noise := make([]byte, 1000)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	require.NoError(t, err)
	table := new(lz4Table)
	require.Equal(t, 1+12, table.compressedSize(make([]byte, 12)), "too short for a match")
	require.Equal(t, 1+4+1000, table.compressedSize(noise), "all literals")
	require.Equal(t, (1+1+2+4)+(1+5), table.compressedSize(make([]byte, 1000)), "a literal and one match, then the last five")
}

// The lengths are those of the reference library's LZ4_compress_default.
func TestCompressedSizeOfRows(t *testing.T) {
	for rows, want := range map[int]int{1: 14, 2: 25, 5: 65, 40: 392, 1100: 10423} {
		batch := vectortest.Integers(rows, func(row int) int { return row * row }, func(row int) int { return row % 7 })
		var block []byte
		for row := range rows {
			block = appendRow(append(block, 0, 0, 0, 24), batch, row)
		}
		require.Equal(t, want, new(lz4Table).compressedSize(block), "%d rows", rows)
	}
}

func TestManyReducersKeepOnlyTheirNonEmptyBlocks(t *testing.T) {
	batch := vectortest.Integers(3, func(row int) int { return row })
	s := write(t, memory.NewBudget(0, 0), conf.Defaults(), vectortest.TypesOf(batch), 20000, vectortest.Replay(batch))
	require.Len(t, s.BytesByReducer(), 20000)
	require.Len(t, s.maps[0].blocks, 3)
	require.LessOrEqual(t, cap(s.maps[0].chunks[0].ends), 3)
}

func BenchmarkShuffle(b *testing.B) {
	const rows, reducers = 3 << 20, 200
	number, budget := func(row int) int { return row }, memory.NewBudget(0, 0)
	batch := vectortest.Integers(rows, func(row int) int { return row / 4 }, number, number, number)
	for _, sparkSizes := range []bool{true, false} {
		settings := settingsWith(b, map[string]string{conf.SparkSizes.Key: fmt.Sprint(sparkSizes)})
		b.Run(fmt.Sprint("sparkSizes=", sparkSizes), func(b *testing.B) {
			for b.Loop() {
				s := write(b, budget, settings, vectortest.TypesOf(batch), reducers, vectortest.Replay(batch))
				vectortest.Drain(b, s.NewReader(results.BlockRange{0, reducers, 0, 1}, []int{0, 1, 2, 3}, 4096, budget.Account("Exchange")), nil)
				s.Release()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
