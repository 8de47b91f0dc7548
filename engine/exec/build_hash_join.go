package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec/join"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// buildHashJoin builds any join that holds one side in memory, which is all but a sort-merge join.
func (b *builder) buildHashJoin(n *plan.Node, op *plan.PhysicalJoin, need expr.ColumnSet) (*pipeline, error) {
	if op.Method == plan.Cartesian {
		inner := *op
		inner.Build, op = plan.Right, &inner
	}
	buildSide := func(side plan.Side) (*pipeline, error) {
		child := n.Children[side]
		return b.build(child, needing(child, need, append(slices.Clone(op.Keys[side]), op.Cond)...))
	}
	streamed, err := buildSide(op.Build.Other())
	if err != nil {
		return nil, err
	}
	j := &join.Join{Op: op, Streamed: streamed.columns, Output: need.Keep(n.Output), Env: b.Env, BatchRows: b.batchRows}
	if op.Broadcasts() {
		return b.buildBroadcastJoin(j, streamed, n.Children[op.Build])
	}
	held, err := buildSide(op.Build)
	if err != nil {
		return nil, err
	}
	j.Held = held.columns
	partitions := streamed.partitions
	if op.Method == plan.Cartesian {
		partitions *= held.partitions
	}
	return &pipeline{partitions: partitions, columns: j.Output, open: func(t *task, partition int) (vector.Reader, error) {
		streamedPartition, heldPartition := partition, partition
		if op.Method == plan.Cartesian {
			streamedPartition, heldPartition = partition/held.partitions, partition%held.partitions
		}
		heldRows, err := held.open(t, heldPartition)
		if err != nil {
			return nil, err
		}
		streamedRows, err := streamed.open(t, streamedPartition)
		if err != nil {
			heldRows.Close()
			return nil, err
		}
		return j.Partition(t.ctx, func() *memory.Account { return t.account(op.Method.String()) }, streamedRows, heldRows), nil
	}}, nil
}

func (b *builder) buildBroadcastJoin(j *join.Join, streamed *pipeline, held *plan.Node) (*pipeline, error) {
	data := broadcastOf(held)
	if data == nil {
		var err error
		if data, err = b.gather(held, b.stageAccount(j.Op.Method.String())); err != nil {
			return nil, err
		}
	}
	table, err := data.table(b, held.Output, j.Op.Keys[j.Op.Build])
	if err != nil {
		return nil, err
	}
	if j.Held = held.Output; conf.RangeJoins.Get(b.Settings) {
		table = j.Ranged(b.ctx, b.stageAccount(j.Op.Method.String()), table)
	}
	marks := j.NewMarks(table)
	probed := streamed.then(j.Output, func(t *task, input vector.Reader) (vector.Reader, error) {
		return j.Probe(t.ctx, table, marks, input)
	})
	if !j.HasRemainder() {
		return probed, nil
	}
	streams := newStreams(probed)
	return &pipeline{partitions: probed.partitions + 1, columns: j.Output, open: func(t *task, partition int) (vector.Reader, error) {
		if partition < probed.partitions {
			return streams.open(t, partition)
		}
		return j.Remainder(table, marks), streams.finish(t)
	}}, nil
}

// streams knows which partitions of a join have been read to their end, since its remainder depends on all of them.
type streams struct {
	probed *pipeline

	mu      sync.Mutex
	changed sync.Cond
	// readers counts the open readers of each partition.
	readers []int
	ended   []bool
}

func newStreams(probed *pipeline) *streams {
	s := &streams{probed: probed, readers: make([]int, probed.partitions), ended: make([]bool, probed.partitions)}
	s.changed.L = &s.mu
	return s
}

func (s *streams) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *streams) open(t *task, partition int) (vector.Reader, error) {
	s.update(func() { s.readers[partition]++ })
	leave := sync.OnceFunc(func() { s.update(func() { s.readers[partition]-- }) })
	reader, err := s.probed.open(t, partition)
	if err != nil {
		leave()
		return nil, err
	}
	return &watchedStream{reader, func() { s.update(func() { s.ended[partition] = true }) }, leave}, nil
}

// finish waits for the partitions that are being read, and reads itself those that nobody has read to the end, as below a limit.
func (s *streams) finish(t *task) error {
	defer context.AfterFunc(t.ctx, func() { s.update(func() {}) })()
	for partition := range s.ended {
		s.mu.Lock()
		for !s.ended[partition] && s.readers[partition] > 0 && t.ctx.Err() == nil {
			s.changed.Wait()
		}
		ended := s.ended[partition]
		s.mu.Unlock()
		if !ended {
			unrecorded := t.figures
			if err := t.drain(s.probed, partition, func(*vector.Batch) error { return nil }); err != nil {
				return err
			}
			t.figures = unrecorded // whether a task gets here is a race, which must not show in the counts
		}
	}
	return nil
}

type watchedStream struct {
	vector.Reader
	end, leave func()
}

func (w *watchedStream) Next() (*vector.Batch, error) {
	b, err := w.Reader.Next()
	if b == nil && err == nil {
		w.end()
	}
	return b, err
}

func (w *watchedStream) Close() {
	w.Reader.Close()
	w.leave()
}
