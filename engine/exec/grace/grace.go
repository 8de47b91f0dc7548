// Package grace lets a hash operator work on more than fits in memory. Rows go to disk in partitions by their keys,
// each partition is worked on alone, and the results are put back in the order that they would have had without any of this.
package grace

import (
	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

const (
	// Fanout is the number of partitions.
	Fanout = 1 << levelBits
	// MaxLevel is how many times over a partition may be split again.
	MaxLevel  = 6
	levelBits = 4
)

// Splitter writes rows to partitions. It adds a last column, the row's number among all that it was given.
type Splitter struct {
	Runs [Fanout]*memory.Run

	level   int
	written int64
	hashes  []uint64
	rows    [Fanout][]int32
	buffers []vector.Buffer
	out     vector.Batch
}

// NewSplitter returns a Splitter for batches of the given columns. Each level splits by other bits of the keys' hash.
func NewSplitter(file *memory.File, columns []types.Type, level int) *Splitter {
	columns = append(columns[:len(columns):len(columns)], types.Of(types.BigInt))
	s := &Splitter{level: level, buffers: make([]vector.Buffer, len(columns))}
	for c := range s.buffers {
		s.out.Columns = append(s.out.Columns, &s.buffers[c].Vector)
	}
	for p := range s.Runs {
		s.Runs[p] = file.NewRun(columns)
	}
	return s
}

// Write adds the rows of b, whose keys are given.
func (s *Splitter) Write(b *vector.Batch, keys []*vector.Vector) error {
	s.hashes = vector.Resize(s.hashes, b.Rows)
	hashtable.Hash(s.hashes, keys)
	for row, hash := range s.hashes {
		p := hash >> (levelBits * s.level) % Fanout
		s.rows[p] = append(s.rows[p], int32(row))
	}
	for p, rows := range s.rows {
		for c, column := range b.Columns {
			s.buffers[c].Take(column, rows)
		}
		numbers := s.buffers[len(b.Columns)].Reset(types.Of(types.BigInt), len(rows))
		for i, row := range rows {
			numbers.Slots[i] = s.written + int64(row)
		}
		s.out.Rows, s.rows[p] = len(rows), rows[:0]
		if err := s.Runs[p].Write(&s.out); err != nil {
			return err
		}
	}
	s.written += int64(b.Rows)
	return nil
}
