// Package join joins a stream of batches to a side that is held in memory: by hash if there are keys, and otherwise as a nested loop.
//
// Either side of any join type may be the held one. Rows come in the order of the stream.
// Those that depend on whether a held row ever matched come after the whole stream, from Remainder.
package join

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// Join is what the tasks of one join have in common.
type Join struct {
	Op *plan.PhysicalJoin
	// Streamed and Held are the columns of the two inputs; Op.Build says which is the left.
	Streamed, Held []*expr.Expr
	// Output holds those columns of the inputs, and Op.Exists, that are wanted.
	Output    []*expr.Expr
	Env       expr.Env
	BatchRows int
}

// role is what a join does with one side's rows.
type role uint8

const (
	paired    role = iota // gives them with each match
	preserved             // and with NULLs if there is none
	ifMatched
	ifUnmatched
	flagged   // gives each once, saying whether it matched
	consulted // never gives them
)

func (j *Join) roleOf(side plan.Side) role {
	return [...][2]role{
		plan.Inner:      {paired, paired},
		plan.Cross:      {paired, paired},
		plan.LeftOuter:  {preserved, paired},
		plan.RightOuter: {paired, preserved},
		plan.FullOuter:  {preserved, preserved},
		plan.LeftSemi:   {ifMatched, consulted},
		plan.LeftAnti:   {ifUnmatched, consulted},
		plan.LeftSingle: {preserved, paired},
		plan.Existence:  {flagged, consulted},
	}[j.Op.Type][side]
}

// HasRemainder reports whether some rows can only be given once every stream has ended.
func (j *Join) HasRemainder() bool {
	held := j.roleOf(j.Op.Build)
	return held != paired && held != consulted
}

// Table is a held side. It is only read, so tasks may share it.
type Table struct {
	rows *vector.Batch
	// Keys holds each row's keys, and Index finds them. Neither is set for a nested loop.
	Keys  []*vector.Vector
	Index *hashtable.Index
	// HasNullKey says that some row has a NULL among its keys.
	HasNullKey bool
	ranges     *ranges
}

// maxDictRows is the largest shared table whose strings go on as dictionary codes, which speeds up grouping by them.
const maxDictRows = 4096

// NewTable indexes rows, which have the given columns and must stay as they are, by keys.
// With workers it is for many tasks to share.
func NewTable(ctx context.Context, env expr.Env, account *memory.Account, rows *vector.Batch, columns, keys []*expr.Expr, workers hashtable.Workers) (*Table, error) {
	t := &Table{rows: rows}
	if workers != nil && rows.Rows <= maxDictRows {
		t.rows = coded(rows)
	}
	if len(keys) == 0 {
		return t, nil
	}
	var err error
	if t.Keys, err = EvaluateKeys(ctx, env, account, rows, columns, keys); err != nil {
		return nil, err
	}
	t.HasNullKey = slices.ContainsFunc(t.Keys, func(key *vector.Vector) bool { return slices.Contains(key.Nulls, true) })
	t.Index, err = hashtable.NewIndex(ctx, account, t.Keys, workers)
	return t, err
}

// coded returns a view of rows in which each column of strings without NULLs is its own dictionary.
func coded(rows *vector.Batch) *vector.Batch {
	view, codes := rows.Slice(0, rows.Rows), ascending(nil, 0, rows.Rows)
	for c, column := range view.Columns {
		if column.Type.IsBytes() && column.Nulls == nil {
			column.Dict, column.Codes = rows.Columns[c], codes
		}
	}
	return view
}

// ascending returns the numbers [from, to) in the memory of s.
func ascending(s []int32, from, to int) []int32 {
	s = vector.Resize(s, to-from)
	for i := range s {
		s[i] = int32(from + i)
	}
	return s
}

// keyRows is how many rows' keys are computed at a time.
const keyRows = 4096

// EvaluateKeys returns a whole column for each key. A key that is one of the columns is not copied.
func EvaluateKeys(ctx context.Context, env expr.Env, account *memory.Account, rows *vector.Batch, columns, keys []*expr.Expr) ([]*vector.Vector, error) {
	vectors := make([]*vector.Vector, len(keys))
	for k, key := range keys {
		if at := expr.Index(columns, key); at >= 0 {
			vectors[k] = rows.Columns[at]
			continue
		}
		projector, err := expr.NewProjector(env, keys[k:k+1], columns)
		if err != nil {
			return nil, err
		}
		computed := memory.NewRows(account, expr.Types(keys[k:k+1]))
		computed.Reserve(rows.Rows)
		for from := 0; from < rows.Rows && ctx.Err() == nil; from += keyRows {
			b, err := projector.Eval(rows.Slice(from, min(from+keyRows, rows.Rows)))
			if err != nil {
				return nil, err
			}
			if err := computed.Append(b); err != nil {
				return nil, err
			}
		}
		vectors[k] = computed.Columns[0]
	}
	return vectors, ctx.Err()
}

// Marks says which rows of a table have matched. Tasks may share it, and streaming the same rows again changes nothing.
type Marks []atomic.Uint64

// NewMarks returns the marks that j needs for a table, which are none unless it has a remainder.
func (j *Join) NewMarks(t *Table) Marks {
	if !j.HasRemainder() {
		return nil
	}
	return make(Marks, (t.rows.Rows+63)/64)
}

func (m Marks) has(row int32) bool { return m[row>>6].Load()>>(row&63)&1 != 0 }

// set marks rows. Neighbours share a word, and so one atomic operation.
func (m Marks) set(rows []int32) {
	for len(rows) > 0 {
		word, bits := rows[0]>>6, uint64(0)
		for ; len(rows) > 0 && rows[0]>>6 == word; rows = rows[1:] {
			bits |= 1 << (rows[0] & 63)
		}
		if m[word].Load()&bits != bits {
			m[word].Or(bits)
		}
	}
}
