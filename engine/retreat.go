package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/results"
)

// retreats are the ways to run a plan again after the rules beyond Spark's held more than their estimates promised.
// The last is Spark's own, so those rules never fail a query that would have run without them.
var retreats = []struct {
	how      string
	settings func(*conf.Settings) (*conf.Settings, error)
}{
	{"with its joins shuffled", func(s *conf.Settings) (*conf.Settings, error) { return s.With(conf.MaxBuildSize.Key, "0") }},
	{"as Spark plans it", func(s *conf.Settings) (*conf.Settings, error) {
		for key := range s.Changed() {
			if strings.HasPrefix(key, "aqebench.") && key != conf.BatchRows.Key {
				s = s.Without(key, conf.Defaults())
			}
		}
		return s, nil
	}},
}

// run runs an optimized plan. columns gives the result's names, which optimization need not keep.
func (r *request) run(ctx context.Context, optimized *plan.Node, columns []*expr.Expr) (*Result, error) {
	result, err := r.attempt(ctx, optimized, columns)
	var given []results.Decision
	for _, retreat := range retreats {
		if !heldTooMuch(err) || !conf.HashJoins.Get(r.options.Settings) {
			break
		}
		given = append(given, results.Decision{Rule: "HashJoins", Reason: fmt.Sprintf("the query ran again %s, after: %v", retreat.how, err)})
		if r.options.Settings, err = retreat.settings(r.options.Settings); err != nil {
			return nil, err
		}
		if write, ok := plan.As[*plan.Write](optimized); ok {
			if err := errors.Join(os.RemoveAll(write.Dir), os.Mkdir(write.Dir, 0o777)); err != nil {
				return nil, err
			}
		}
		result, err = r.attempt(ctx, optimized, columns)
	}
	if err == nil && len(given) > 0 {
		result.Query.Decisions = append(given, result.Query.Decisions...)
	}
	return result, err
}

func heldTooMuch(err error) bool {
	failure, ok := errors.AsType[*types.Error](err)
	return ok && (failure.Condition == memory.Exhausted || failure.Condition == "BROADCAST_TOO_LARGE")
}
