// Package shuffle moves rows from map tasks to reducers, and measures them as Spark would.
//
// A block is the rows that one map task has for one reducer. Blocks are not stored one by one: a map task fills
// large columnar chunks, each ordered by reducer, so a block is a piece of every chunk. Where a chunk ends, and whether
// it is in memory or on disk, shows neither in the order of the rows nor in any size.
package shuffle

import (
	"slices"
	"sync"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
)

// Shuffle is the output of a stage's map tasks. Each writes its part, concurrently; after Finish any task may read.
// It implements plan.BlockSizes and plan.StageData.
type Shuffle struct {
	columns  []types.Type
	reducers int
	settings *conf.Settings
	account  *memory.Account
	file     func() (*memory.File, error)
	maps     []mapOutput
	released bool

	bytesByReducer []int64
	// mapsOf lists the maps that have rows for each reducer, so that a read of one need not ask all the others.
	mapsOf [][]int32
}

// mapOutput is what one map task wrote. Empty blocks take no room in it.
type mapOutput struct {
	blocks   []block
	chunks   []chunk
	run      *memory.Run
	rows     int64
	dataSize int64
}

type block struct {
	reducer     int32
	rows, bytes int64
}

// chunk is some rows ordered by reducer. Piece i, for reducers[i], ends at row ends[i].
type chunk struct {
	reducers, ends []int32
	// rows is nil if the pieces are in the map's run, from batch number firstBatch on.
	rows       *memory.Rows
	firstBatch int
}

// New returns an empty shuffle that keeps its rows in the account, which it takes over.
func New(account *memory.Account, settings *conf.Settings, columns []types.Type, maps, reducers int) *Shuffle {
	return &Shuffle{
		columns: columns, reducers: reducers, settings: settings, account: account,
		file: sync.OnceValues(account.NewFile), maps: make([]mapOutput, maps),
	}
}

// Finish ends the writing, and returns the number of rows and their uncompressed size.
func (s *Shuffle) Finish() (rows, dataSize int64) {
	s.bytesByReducer, s.mapsOf = make([]int64, s.reducers), make([][]int32, s.reducers)
	for m, output := range s.maps {
		rows, dataSize = rows+output.rows, dataSize+output.dataSize
		for _, b := range output.blocks {
			s.bytesByReducer[b.reducer] += b.bytes
			s.mapsOf[b.reducer] = append(s.mapsOf[b.reducer], int32(m))
		}
	}
	return rows, dataSize
}

// Maps returns the number of map tasks.
func (s *Shuffle) Maps() int { return len(s.maps) }

// BytesByReducer returns each reducer's size as the adaptive rules see it.
func (s *Shuffle) BytesByReducer() []int64 { return s.bytesByReducer }

// BytesByMap returns the size of each of a reducer's blocks.
func (s *Shuffle) BytesByMap(reducer int) []int64 {
	sizes := make([]int64, len(s.maps))
	for _, m := range s.mapsOf[reducer] {
		sizes[m] = s.maps[m].between(reducer, reducer+1)[0].bytes
	}
	return sizes
}

// Release gives back the memory and the file. The sizes stay.
func (s *Shuffle) Release() {
	s.account.Close()
	s.released = true
}

// ReleaseMap gives back the memory of one map task's rows, which nothing may read afterwards.
func (s *Shuffle) ReleaseMap(m int) {
	for _, c := range s.maps[m].chunks {
		if c.rows != nil {
			c.rows.Release()
		}
	}
}

// between returns the blocks of reducers [first, end).
func (o *mapOutput) between(first, end int) []block {
	position := func(reducer int) int {
		at, _ := slices.BinarySearchFunc(o.blocks, reducer, func(b block, reducer int) int { return int(b.reducer) - reducer })
		return at
	}
	return o.blocks[position(first):position(end)]
}
