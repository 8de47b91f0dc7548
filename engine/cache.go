package engine

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// cache is a cached table, whose rows count against the session's memory from when it is filled until it is released.
type cache struct {
	plan.Cache
	mu sync.Mutex
	// account is nil once the cache is released. A statement that began before may still fill and read it.
	account *memory.Account
}

func (c *cache) hold(rows *plan.CachedRows) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.account == nil {
		return nil
	}
	for _, batch := range slices.Concat(rows.Partitions...) {
		c.account.Add(memory.SizeOf(batch.Columns...))
	}
	err := c.account.Admit(0)
	if err != nil {
		c.account.Close()
	}
	return err
}

func (c *cache) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.account != nil {
		c.account.Close()
		c.account = nil
	}
}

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
	var err error
	isNew := cached.cache == nil
	if isNew {
		if cached.cache, err = r.session.newCache(st, statement); err != nil {
			return err
		}
	}
	if r.ran = true; !statement.Lazy {
		err = cached.cache.Fill(ctx)
	}
	if !isNew || err != nil {
		return err
	}
	if err = r.session.define(statement.Name, cached); err != nil {
		cached.cache.release()
	}
	return err
}

// newCache plans the query of a cache now, and leaves it to the first Fill to run.
func (s *Session) newCache(st state, statement *sql.Cache) (*cache, error) {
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
	r.catalog = nil // it would keep every other cache alive

	c := &cache{account: s.memory.Account("The cache")}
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
		var rows *plan.CachedRows
		if err == nil {
			rows = cachedRows(result)
			err = c.hold(rows)
		}
		if fault, ok := errors.AsType[*types.Error](err); ok && fault.Condition == memory.Exhausted {
			return types.Errorf(memory.Exhausted, "Table %s cannot be cached: %s", statement.Name, fault.Message)
		} else if err != nil {
			return err
		}
		filled.Store(rows)
		analyzed, optimized = nil, nil // they would keep the caches that they read alive
		return nil
	}
	estimate := min(plan.NewEstimator(st.settings).Estimate(optimized).Size, math.MaxInt64/2)
	c.Cache = plan.Cache{TableName: statement.Name, Fields: fieldsOf(analyzed.Output), Estimate: int64(estimate), Filled: filled.Load, Fill: fill}
	return c, nil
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
