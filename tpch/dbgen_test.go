package tpch

import (
	"context"
	"path/filepath"
	"testing"
	_ "unsafe" // For go:linkname.

	"github.com/pingcap/go-tpc/tpch/dbgen"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The values are those of the standard data at scale 1. Comments come from all over the text pool.
func TestStandardRows(t *testing.T) {
	var orders []*dbgen.Order
	require.NoError(t, withDbgen(t.Context(), 1, func() error {
		keep := func(o *dbgen.Order) error { orders = append(orders, o); return nil }
		return eachRow(dbgen.TOrder, 3, keep, func(int64) error { return nil })
	}))
	first := orders[0]
	assert.EqualValues(t, 36901, first.CustKey)
	assert.EqualValues(t, 17366547, first.TotalPrice)
	assert.Equal(t, "nstructions sleep furiously among ", first.Comment)
	assert.Equal(t, "egular courts above the", first.Lines[0].Comment)
	assert.Equal(t, "sly final accounts boost. carefully regular ideas cajole carefully. depos", orders[2].Comment)

	keys := newForeignKeys(Data{Scale: 1})
	for _, o := range orders {
		assert.EqualValues(t, o.CustKey, keys.customer(int64(o.CustKey), 0))
		for _, l := range o.Lines {
			part, supplier := keys.partAndSupplier(int64(l.PartKey), int64(l.SuppKey), 0)
			assert.EqualValues(t, l.PartKey, part)
			assert.EqualValues(t, l.SuppKey, supplier)
			assert.EqualValues(t, l.EPrice, retailPrice(part)*int64(l.Quantity))
		}
	}
}

func TestEveryPartHasFourSuppliers(t *testing.T) {
	for _, scale := range []float64{minScale, 0.0012, 0.003, 0.01, 0.024} {
		n := countsAt(scale)
		for part := int64(1); part <= n.parts; part++ {
			suppliers := map[int64]bool{}
			for nth := range int64(suppliersPerPart) {
				suppliers[n.supplierOf(part, nth)] = true
			}
			require.Len(t, suppliers, suppliersPerPart, "scale %v part %d", scale, part)
		}
	}
}

func TestACancelledGenerationIsNotLeftBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	dir := filepath.Join(t.TempDir(), "data")
	require.ErrorIs(t, Data{Scale: 1}.Write(ctx, dir, func(int64, int64) { cancel() }), context.Canceled)
	assert.NoDirExists(t, dir)
}

func TestQueriesHaveAnswers(t *testing.T) {
	queries, err := Queries()
	require.NoError(t, err)
	require.Len(t, queries, 22)
	for _, q := range queries {
		assert.NotEqual(t, len(q.Answer.Rows) > 0, q.Answer.Digest != "", q.Name)
	}
	_, err = Queries(23)
	assert.ErrorContains(t, err, "no query 23")
}

// BenchmarkTextPool is the reason for textPool: compare its two halves.
func BenchmarkTextPool(b *testing.B) {
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			_, err := textPool(b.Context())
			require.NoError(b, err)
		}
	})
	b.Run("dbgen", func(b *testing.B) {
		readDistributions()
		for b.Loop() {
			initSeeds()
			initTextPool()
		}
	})
}

//go:linkname initTextPool github.com/pingcap/go-tpc/tpch/dbgen.initTextPool
func initTextPool()
