package engine

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// FinalPlans runs a query in one order of its stages after another, and returns each distinct final plan, in plan.StableStyle.
// The first is the one that SQL gives. Spark's own depends on which stage ends first, and is one of these.
// It stops after bound runs, and reports whether that covered every order.
func (s *Session) FinalPlans(ctx context.Context, query string, bound int) (plans []string, complete bool, err error) {
	st, err := s.snapshot()
	if err != nil {
		return nil, false, err
	}
	return s.finalPlans(ctx, query, st.emptyCaches(), bound)
}

// FinalPlansOf is FinalPlans for a query that has run. The lazy caches that it found empty count as empty again.
func (s *Session) FinalPlansOf(ctx context.Context, result *Result, bound int) (plans []string, complete bool, err error) {
	return s.finalPlans(ctx, result.Query.SQL, result.emptyCaches, bound)
}

func (s *Session) finalPlans(ctx context.Context, query string, empty map[string]*plan.Cache, bound int) (plans []string, complete bool, err error) {
	defer types.CatchPanic(&err)
	caches := map[string]*rewoundCache{}
	for name, cache := range empty {
		caches[name] = rewind(cache)
	}
	var shapes []string
	complete, err = aqe.EachOrder(bound, func(order aqe.Order) error {
		r, err := s.newRequest(sql.Source{Text: query}, []QueryOption{WithPlanStyle(plan.StableStyle)})
		if err != nil {
			return err
		}
		q, isQuery := r.statement.(*sql.Query)
		if !isQuery {
			return r.statement.Position().Unsupported("Trying every stage order of anything but a query")
		}
		for name, cache := range caches {
			cache.filled.Store(false)
			r.catalog.pin(name, &cache.Cache)
		}
		r.options.Order = order
		result, err := r.query(ctx, q)
		if err != nil {
			return err
		}
		if shape := result.run.Outcome(); !slices.Contains(shapes, shape) {
			shapes, plans = append(shapes, shape), append(plans, result.Query.FinalPlan)
		}
		return nil
	})
	return plans, complete, err
}

func (st *state) emptyCaches() map[string]*plan.Cache {
	empty := map[string]*plan.Cache{}
	for name, r := range st.relations {
		if r.cache != nil && r.cache.Filled() == nil {
			empty[name] = &r.cache.Cache
		}
	}
	return empty
}

// rewoundCache looks empty until it is asked to fill, whatever an earlier run did. A filled cache is planned differently.
type rewoundCache struct {
	plan.Cache
	filled atomic.Bool
}

func rewind(cache *plan.Cache) *rewoundCache {
	c := &rewoundCache{Cache: *cache}
	c.Fill = func(ctx context.Context) error {
		err := cache.Fill(ctx)
		c.filled.Store(err == nil)
		return err
	}
	c.Filled = func() *plan.CachedRows {
		if !c.filled.Load() {
			return nil
		}
		return cache.Filled()
	}
	return c
}
