package engine

import (
	"context"
	"math"
	"strings"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func (r *request) cache(ctx context.Context, statement *sql.Cache) error {
	st := r.catalog.state
	cached, found := st.lookup(statement.Name)
	switch {
	case statement.Query != nil && found:
		return alreadyExists(statement.Pos, statement.Name)
	case statement.Query != nil:
		var err error
		if cached, err = r.relationOf(&sql.CreateView{Pos: statement.Pos, Name: statement.Name, Query: statement.Query}); err != nil {
			return err
		}
		st.define(statement.Name, cached)
	case !found:
		return notFound(statement.Pos, statement.Name)
	}
	if cached.cache == nil {
		var err error
		if cached.cache, err = r.session.newCache(st, statement); err != nil {
			return err
		}
	}
	if r.ran = true; !statement.Lazy {
		if err := cached.cache.Fill(ctx); err != nil {
			return err
		}
	}
	return r.session.define(statement.Name, cached)
}

// newCache plans the query of a cache now, and leaves it to the first Fill to run.
func (s *Session) newCache(st state, statement *sql.Cache) (*plan.Cache, error) {
	var err error
	if !conf.CacheMayRepartition.Get(st.settings) {
		// Queries above may rely on the cached rows' partitioning, which the read rules would change.
		if st.settings, err = st.settings.With(conf.OptimizeFinalStage.Key, "false"); err != nil {
			return nil, err
		}
	}
	r := s.requestIn(st, nil)
	analyzed, optimized, err := r.logicalPlans(&sql.Query{Pos: statement.Pos, Body: &sql.Table{Pos: statement.Pos, Name: []string{statement.Name}}})
	if err != nil {
		return nil, err
	}

	var filled atomic.Pointer[plan.CachedRows]
	filling := make(chan struct{}, 1) // a lock that a cancelled query can stop waiting for
	fill := func(ctx context.Context) error {
		select {
		case filling <- struct{}{}:
			defer func() { <-filling }()
		case <-ctx.Done():
			return ctx.Err()
		}
		if filled.Load() != nil {
			return nil
		}
		result, err := r.run(ctx, optimized, analyzed.Output)
		if err == nil {
			filled.Store(cachedRows(result))
		}
		return err
	}
	estimate := min(plan.NewEstimator(st.settings).Estimate(optimized).Size, math.MaxInt64/2)
	return &plan.Cache{TableName: statement.Name, Fields: fieldsOf(analyzed.Output), Estimate: int64(estimate), Filled: filled.Load, Fill: fill}, nil
}

func cachedRows(result *Result) *plan.CachedRows {
	root := result.run.Result()
	rows := &plan.CachedRows{Partitions: result.partitions, Rows: result.NumRows(), Columns: root.Output}
	rows.Partitionings, rows.Order = planner.Describe(root, result.run.Settings)
	for _, batches := range result.partitions {
		for _, batch := range batches {
			for _, column := range batch.Columns {
				rows.Size += cachedSize(column)
			}
		}
	}
	return rows
}

// cachedSize is what Spark's cache counts for a column: each value's width, or its length and 4, and 4 for a NULL.
func cachedSize(column *vector.Vector) int64 {
	var size int64
	for row := range column.Len() {
		switch {
		case column.IsNull(row):
			size += 4
		case column.Type.IsBytes():
			size += 4 + int64(column.Spans()[row].Len)
		case column.Type.Kind == types.Array:
			size += 16 + int64(column.Spans()[row].Len)*column.Type.DefaultSize()
		default:
			size += column.Type.DefaultSize()
		}
	}
	return size
}

func (s *Session) uncache(statement *sql.Uncache) error {
	return s.update(func(st *state) error {
		if _, found := st.lookup(statement.Name); !found && statement.Name != "" && !statement.IfExists {
			return notFound(statement.Pos, statement.Name)
		}
		for name, r := range st.relations {
			if r.cache != nil && (statement.Name == "" || strings.EqualFold(name, statement.Name)) {
				r.cache = nil
				st.define(name, r)
			}
		}
		return nil
	})
}
