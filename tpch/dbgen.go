package tpch

import (
	"context"
	"runtime/debug"
	"sync"
	_ "unsafe" // For go:linkname.

	"github.com/pingcap/go-tpc/tpch/dbgen"
)

// go-tpc's exported entry points print to standard output, cannot be cancelled, make only whole scales,
// and spend ten seconds and a gigabyte on the text pool. So this file, and no other, calls the steps
// behind them. The rows are still dbgen's; TestStandardRows fails if another version of go-tpc changes a step.

//go:linkname dbgenScale github.com/pingcap/go-tpc/tpch/dbgen.scale
var dbgenScale int64

//go:linkname dbgenTextPool github.com/pingcap/go-tpc/tpch/dbgen.szTextPool
var dbgenTextPool []byte

//go:linkname initSeeds github.com/pingcap/go-tpc/tpch/dbgen.initSeeds
func initSeeds()

//go:linkname initDists github.com/pingcap/go-tpc/tpch/dbgen.initDists
func initDists()

//go:linkname initTDefs github.com/pingcap/go-tpc/tpch/dbgen.initTDefs
func initTDefs()

//go:linkname initOrder github.com/pingcap/go-tpc/tpch/dbgen.initOrder
func initOrder()

//go:linkname initLineItem github.com/pingcap/go-tpc/tpch/dbgen.initLineItem
func initLineItem()

//go:linkname genTbl github.com/pingcap/go-tpc/tpch/dbgen.genTbl
func genTbl(table dbgen.Table, firstRow, rows int64) error

var (
	// dbgenInUse guards dbgen's state, which is global.
	dbgenInUse sync.Mutex
	// initDists appends to what it read before, so it may run only once.
	readDistributions = sync.OnceFunc(initDists)
)

// withDbgen calls use with dbgen at the first row of each table of a whole scale.
func withDbgen(ctx context.Context, scale int64, use func() error) error {
	dbgenInUse.Lock()
	defer dbgenInUse.Unlock()
	defer func() {
		dbgenTextPool = nil
		debug.FreeOSMemory()
	}()
	pool, err := textPool(ctx)
	if err != nil {
		return err
	}
	dbgenScale, dbgenTextPool = scale, pool
	initSeeds()
	readDistributions()
	initTDefs()
	initOrder()
	initLineItem()
	return use()
}

// loader hands dbgen's rows of type Row to a function.
type loader[Row any] func(*Row) error

func (l loader[Row]) Load(row any) error { return l(row.(*Row)) }
func (loader[Row]) Flush() error         { return nil }

// eachRow calls load for the first rows of a table, and advance after each few thousand.
// A part comes with its partsupp rows, and an order with its line items.
func eachRow[Row any](table dbgen.Table, rows int64, load func(*Row) error, advance func(rows int64) error) error {
	if err := dbgen.DbGen(map[dbgen.Table]dbgen.Loader{table: loader[Row](load)}, nil); err != nil {
		return err
	}
	const step = 5000
	for done := int64(0); done < rows; done += step {
		count := min(step, rows-done)
		if err := genTbl(table, done+1, count); err != nil {
			return err
		}
		if err := advance(count); err != nil {
			return err
		}
	}
	return nil
}
