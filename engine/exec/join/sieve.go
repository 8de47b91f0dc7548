package join

import (
	"slices"

	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/vector"
)

// A sieve that keeps more than idleShare of trialRows lets the next restRows through untested, and then tries again,
// since sorted input has stretches where every key matches.
const (
	trialRows = 16 << 10
	restRows  = 16 * trialRows
	idleShare = 0.9
)

// Sieve drops, ahead of a join, rows whose keys are not in a filter made from its other side. It may keep any of them.
// It serves one task.
type Sieve struct {
	tester *hashtable.Tester
	keys   *expr.Projector

	used    []int
	buffers []vector.Buffer
	input   vector.Batch
	all     []int32

	tested, kept, resting int
}

// NewSieve returns a Sieve for the keys of batches that have the given columns. It reads only those that the keys use.
func NewSieve(env expr.Env, filter *hashtable.Filter, keys, columns []*expr.Expr) (*Sieve, error) {
	used := expr.Used(keys...).Keep(columns)
	s := &Sieve{tester: filter.NewTester(), buffers: make([]vector.Buffer, len(used))}
	s.input.Columns = make([]*vector.Vector, len(used))
	for _, column := range used {
		s.used = append(s.used, slices.Index(columns, column))
	}
	var err error
	s.keys, err = expr.NewProjector(env, keys, used)
	return s, err
}

// Select returns those rows of sel, or of all b if sel is nil, that it keeps. They are valid until the next call.
func (s *Sieve) Select(b *vector.Batch, sel []int32) ([]int32, error) {
	if s.input.Rows = b.Rows; sel != nil {
		s.input.Rows = len(sel)
	}
	if s.resting > 0 || s.input.Rows == 0 {
		s.resting -= s.input.Rows
		return s.every(b, sel), nil
	}
	for i, at := range s.used {
		if s.input.Columns[i] = b.Columns[at]; sel != nil {
			s.input.Columns[i] = s.buffers[i].Take(b.Columns[at], sel)
		}
	}
	keys, err := s.keys.Eval(&s.input)
	if err != nil {
		return s.every(b, sel), nil //nolint:nilerr // the join reports it, if the row gets that far
	}
	rows := s.tester.Candidates(keys.Columns)
	if sel != nil {
		vector.Gather(rows, sel, rows)
	}
	if s.tested, s.kept = s.tested+s.input.Rows, s.kept+len(rows); s.tested >= trialRows {
		s.resting = restRows * simd.Count(float64(s.kept) > idleShare*float64(s.tested))
		s.tested, s.kept = 0, 0
	}
	return rows, nil
}

func (s *Sieve) every(b *vector.Batch, sel []int32) []int32 {
	if sel != nil {
		return sel
	}
	s.all = ascending(s.all, 0, max(1, b.Rows))
	return s.all[:b.Rows]
}
