package planner

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// aggregate plans a partial and a final phase, with two more between them to remove duplicates when a call is DISTINCT.
// The optimizer has left at most one set of DISTINCT arguments.
func (p *Planner) aggregate(n *plan.Node, op *plan.Aggregate) *plan.Node {
	var plain, distinct []plan.AggregateCall
	var seen expr.Numbering
	var results []*expr.Expr
	keys := p.named(op.Keys)
	list := expr.Map(op.List, func(named *expr.Expr) *expr.Expr {
		return named.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Kind == expr.Aggregate {
				at, added := seen.Add(e)
				if added && e.Distinct {
					results = append(results, p.addCall(&distinct, e))
				} else if added {
					results = append(results, p.addCall(&plain, e))
				}
				return results[at]
			}
			if at := expr.Index(op.Keys, e); at >= 0 {
				return keys[at].Ref()
			}
			return nil
		})
	})
	list = keepOutputIDs(list, op.List)

	input := p.plan(n.Child())
	phase := func(keys []*expr.Expr, grouped bool, calls ...[]plan.AggregateCall) {
		input = plan.New(newPhase(keys, grouped, slices.Concat(calls...)), input).LinkedTo(n)
	}
	groups := expr.Refs(keys)
	if len(distinct) == 0 {
		phase(keys, false, inMode(plain, plan.Partial))
	} else {
		values := p.distinctValues(distinct)
		phase(slices.Concat(keys, values), false, inMode(plain, plan.Partial))
		phase(slices.Concat(groups, expr.Refs(values)), true, inMode(plain, plan.PartialMerge))
		phase(groups, false, inMode(plain, plan.PartialMerge), inMode(distinct, plan.Partial))
	}
	last := newPhase(groups, true, inMode(slices.Concat(plain, distinct), plan.Final))
	last.List = list
	return plan.New(last, input)
}

// keepOutputIDs gives back its id to an output column that was replaced by a normalized key.
func keepOutputIDs(list, original []*expr.Expr) []*expr.Expr {
	list = slices.Clone(list)
	for i, named := range original {
		if list[i].ID != named.ID {
			list[i] = list[i].As(named.ID, named.Name)
		}
	}
	return list
}

// named gives each key a column. A floating-point key is normalized, so that -0.0 and 0.0 make one group.
func (p *Planner) named(keys []*expr.Expr) []*expr.Expr {
	return expr.Map(keys, func(key *expr.Expr) *expr.Expr {
		name := "_groupingexpression"
		if key.Kind == expr.Column {
			name = key.Name
		}
		if key = expr.NormalizeFloats(key); key.Kind == expr.Column {
			return key
		}
		return key.As(p.ids.Next(), name)
	})
}

// addCall adds an aggregate to calls and returns its result column.
func (p *Planner) addCall(calls *[]plan.AggregateCall, function *expr.Expr) *expr.Expr {
	call, known := p.calls[function]
	if !known {
		call = plan.AggregateCall{Func: function, Result: expr.NewColumn(p.ids.Next(), function.Name, function.Type, function.Nullable)}
		for _, field := range expr.BufferFields(function) {
			call.Buffers = append(call.Buffers, expr.NewColumn(p.ids.Next(), field.Name, field.Type, field.Nullable))
		}
		p.calls[function] = call
	}
	*calls = append(*calls, call)
	return call.Result
}

// distinctValues returns the calls' arguments as further keys, and has the calls read those keys instead.
func (p *Planner) distinctValues(calls []plan.AggregateCall) []*expr.Expr {
	var args []*expr.Expr
	for _, call := range calls {
		for _, arg := range call.Func.Args {
			if arg.Kind != expr.Literal && expr.Index(args, arg) < 0 {
				args = append(args, arg)
			}
		}
	}
	values := p.named(args)
	for i, call := range calls {
		calls[i].Func = call.Func.MapArgs(func(arg *expr.Expr) *expr.Expr {
			if at := expr.Index(args, arg); at >= 0 {
				return values[at].Ref()
			}
			return arg
		})
	}
	return values
}

func inMode(calls []plan.AggregateCall, mode plan.AggregateMode) []plan.AggregateCall {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].Mode = mode
	}
	return calls
}

// newPhase returns a phase that gives its keys and buffers.
func newPhase(keys []*expr.Expr, grouped bool, calls []plan.AggregateCall) *plan.PhysicalAggregate {
	phase := &plan.PhysicalAggregate{Method: plan.HashAggregate, Keys: keys, Calls: calls, Grouped: grouped}
	phase.List = slices.Clone(expr.Refs(keys))
	for _, call := range calls {
		phase.List = append(phase.List, call.Buffers...)
		switch {
		case expr.KeepsObjectState(call.Func):
			phase.Method = plan.ObjectHashAggregate
		case phase.Method == plan.HashAggregate && VariesInLength(call):
			phase.Method = plan.SortAggregate
		}
	}
	return phase
}

// VariesInLength reports whether a call's state has no fixed size, which keeps it out of Spark's hash table.
func VariesInLength(call plan.AggregateCall) bool {
	return slices.ContainsFunc(call.Buffers, func(column *expr.Expr) bool { return column.Type.IsBytes() || column.Type.Kind == types.Array })
}
