package analyze

import (
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
)

var joinHints = map[string]plan.JoinHint{
	"broadcast": plan.BroadcastHint, "broadcastjoin": plan.BroadcastHint, "mapjoin": plan.BroadcastHint,
	"merge": plan.MergeHint, "shuffle_merge": plan.MergeHint, "mergejoin": plan.MergeHint,
	"shuffle_hash": plan.ShuffleHashHint, "shuffle_replicate_nl": plan.ReplicateHint,
}

var repartitionHints = map[string]plan.RepartitionKind{
	"repartition": plan.ByHash, "repartition_by_range": plan.ByRange, "rebalance": plan.Rebalance, "coalesce": plan.NoShuffle,
}

// tableHints returns the join hint for each table that the hints name. The first hint for a table wins.
func (a *analyzer) tableHints(hints []sql.Hint) map[string]plan.JoinHint {
	byTable := map[string]plan.JoinHint{}
	for _, hint := range slices.Backward(hints) {
		strategy, ok := joinHints[hint.Name]
		if !ok {
			continue
		}
		for _, arg := range hint.Args {
			switch arg := arg.(type) {
			case *sql.Name:
				byTable[strings.ToLower(arg.Parts[len(arg.Parts)-1])] = strategy
			case *sql.Literal:
				byTable[strings.ToLower(arg.Text)] = strategy
			default:
				a.failf(arg.Position(), "INVALID_PARAMETER_VALUE", "The hint %s takes the names of tables.", strings.ToUpper(hint.Name))
			}
		}
	}
	return byTable
}

func hinted(r relation, hint plan.JoinHint) relation {
	if hint == plan.NoHint {
		return r
	}
	return r.under(&plan.Hint{Hint: hint})
}

// hintOperators returns the operators that hints put above a SELECT, lowest first. Like Spark, it
// ignores a hint that it does not know.
func (b *selection) hintOperators(hints []sql.Hint) []plan.Op {
	var ops []plan.Op
	for _, hint := range slices.Backward(hints) {
		if strategy, ok := joinHints[hint.Name]; ok && len(hint.Args) == 0 {
			ops = append(ops, &plan.Hint{Hint: strategy})
		}
		if kind, ok := repartitionHints[hint.Name]; ok && (kind != plan.Rebalance || b.settings.AdaptiveEnabled()) {
			ops = append(ops, b.repartition(hint, kind))
		}
	}
	return ops
}

func (b *selection) repartition(hint sql.Hint, kind plan.RepartitionKind) plan.Op {
	op, args, name := &plan.Repartition{Kind: kind}, hint.Args, strings.ToUpper(hint.Name)
	if len(args) > 0 {
		if count, ok := wholeNumber(args[0]); ok {
			if op.Count, args = count, args[1:]; count < 1 || count > conf.MaxPartitions {
				b.failf(hint.Pos, "INVALID_PARAMETER_VALUE", "The hint %s takes 1 to %d partitions.", name, conf.MaxPartitions)
			}
		}
	}
	switch {
	case kind == plan.NoShuffle && (op.Count == 0 || len(args) > 0):
		b.failf(hint.Pos, "INVALID_PARAMETER_VALUE", "The hint COALESCE takes a number of partitions.")
	case kind == plan.ByRange && len(args) == 0:
		b.failf(hint.Pos, "INVALID_PARAMETER_VALUE", "The hint %s needs a column.", name)
	}
	for _, arg := range args {
		if text, ok := arg.(*sql.Literal); ok && text.Type == "string" {
			arg = &sql.Name{Pos: text.Pos, Parts: []string{text.Text}}
		}
		if _, ok := arg.(*sql.Name); !ok {
			b.failf(arg.Position(), "INVALID_PARAMETER_VALUE", "The hint %s takes a number of partitions, then column names.", name)
		}
		op.Keys = append(op.Keys, plan.SortKey{Expr: b.overOutput(arg, name)})
	}
	op.Qualified = b.isQualified(op.Keys)
	return op
}

func (b *selection) isQualified(keys []plan.SortKey) bool {
	return slices.ContainsFunc(keys, func(key plan.SortKey) bool {
		at := expr.Position(b.input.node.Output, key.Expr.ID)
		return at >= 0 && (b.input.origins[at].table != "" || b.input.node.Find(plan.Is[*plan.Project]) != nil)
	})
}
