package tpch

import (
	"math"

	"github.com/aqebench/aqebench/skewgen"
)

const (
	nations          = 25
	regions          = 5
	suppliersPerPart = 4
)

// Each skewed key has a seed of its own, so that they are independent.
const (
	customerSeed = iota
	partSeed
	customerNationSeed
	supplierNationSeed
)

// rowCounts are the sizes of the tables that grow with the scale.
type rowCounts struct{ suppliers, customers, parts, orders int64 }

func countsAt(scale float64) rowCounts {
	rows := func(atScaleOne float64) int64 { return int64(math.Round(atScaleOne * scale)) }
	return rowCounts{rows(10_000), rows(150_000), rows(200_000), rows(1_500_000)}
}

// supplierOf returns the nth supplier of a part, by the specification's formula.
func (c rowCounts) supplierOf(part, nth int64) int64 {
	step := c.suppliers/suppliersPerPart + (part-1)/c.suppliers
	// Only with very few suppliers would the formula name one twice.
	for 2*step%c.suppliers == 0 || 3*step%c.suppliers == 0 {
		step++
	}
	return (part+nth*step)%c.suppliers + 1
}

// retailPrice is the specification's price of a part, in cents.
func retailPrice(part int64) int64 { return 90_000 + part/10%20_001 + 100*(part%1000) }

// foreignKeys turns the keys that dbgen drew for a whole scale into those of the data set.
// It leaves standard data as it is.
type foreignKeys struct {
	whole, wanted          rowCounts
	skewed                 bool
	buyers, parts, nations skewgen.Zipf
}

func newForeignKeys(d Data) *foreignKeys {
	wanted := countsAt(d.Scale)
	return &foreignKeys{
		whole: countsAt(math.Ceil(d.Scale)), wanted: wanted, skewed: d.Skew > 0,
		buyers:  skewgen.NewZipf(wanted.buyers(), d.Skew),
		parts:   skewgen.NewZipf(wanted.parts, d.Skew),
		nations: skewgen.NewZipf(nations, d.Skew),
	}
}

// buyers counts the customers that may have orders: those whose key is no multiple of 3.
func (c rowCounts) buyers() int64 { return c.customers - c.customers/3 }

// rank draws one of n ranks for a row if the data is skewed, and otherwise folds dbgen's into range.
func (k *foreignKeys) rank(drawn, n int64, zipf *skewgen.Zipf, seed uint64, row int64) int64 {
	if !k.skewed {
		return drawn % n
	}
	random := skewgen.RandomFor(seed, row)
	return zipf.Rank(&random)
}

func (k *foreignKeys) customer(drawn, order int64) int64 {
	rank := k.rank(drawn-1-drawn/3, k.wanted.buyers(), &k.buyers, customerSeed, order)
	return rank + 1 + rank/2
}

func (k *foreignKeys) nation(drawn int64, seed uint64, row int64) int64 {
	return k.rank(drawn, nations, &k.nations, seed, row)
}

// partAndSupplier keeps the pair one that partsupp holds.
func (k *foreignKeys) partAndSupplier(drawnPart, drawnSupplier, line int64) (part, supplier int64) {
	if !k.skewed && k.whole == k.wanted {
		return drawnPart, drawnSupplier
	}
	nth := int64(0)
	for nth < suppliersPerPart-1 && k.whole.supplierOf(drawnPart, nth) != drawnSupplier {
		nth++
	}
	part = 1 + k.rank(drawnPart-1, k.wanted.parts, &k.parts, partSeed, line)
	return part, k.wanted.supplierOf(part, nth)
}
