package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/results"
)

// describer writes the line of one node, in Spark's words.
type describer struct {
	// special gives the text of columns, aliases and subqueries, or "" for Spark's.
	special func(*expr.Expr) string
	counts  bool // show how many partitions a read has
}

func (d describer) expr(e *expr.Expr) string { return e.Text(d.special) }

func (d describer) list(list []*expr.Expr) string { return "[" + joined(list, d.expr) + "]" }

func joined[T any](list []T, text func(T) string) string {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = text(element)
	}
	return strings.Join(texts, ", ")
}

func (d describer) sortKey(key SortKey) string {
	return d.expr(key.Expr) + pick(key.Descending, " DESC", " ASC") + pick(key.NullsLast, " NULLS LAST", " NULLS FIRST")
}

func (d describer) order(order []SortKey) string { return "[" + joined(order, d.sortKey) + "]" }

func (d describer) optional(e *expr.Expr) string {
	if e == nil {
		return ""
	}
	return ", " + d.expr(e)
}

func pick(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// line returns the operator's name and its arguments.
func (d describer) line(n *Node) (name, args string) {
	switch op := n.Op.(type) {
	case *Scan:
		return d.scan(op)
	case *Range:
		return "Range", fmt.Sprintf("(%d, %d, step=%d, splits=%s)", op.Start, op.End, op.Step, pick(op.Slices == 0, "None", strconv.Itoa(op.Slices)))
	case *Values:
		return "LocalTableScan", pick(op.Rows.Rows == 0, "<empty>, ", "") + d.list(op.Columns)
	case *OneRow:
		return "Scan", "OneRowRelation[]"
	case *Empty:
		return "EmptyRelation", d.list(op.Columns)
	case *Project:
		return "Project", pick(len(op.List) == 0, "", d.list(op.List))
	case *Filter:
		return "Filter", d.expr(op.Cond)
	case *Sort:
		return "Sort", fmt.Sprintf("%s, %t, 0", d.order(op.Order), op.Global)
	case *LocalLimit:
		return "LocalLimit", strconv.FormatInt(op.N, 10)
	case *GlobalLimit:
		return "GlobalLimit", fmt.Sprintf("%d, %d", op.N, op.Offset)
	case *Union:
		return "Union", ""
	case *Expand:
		return "Expand", fmt.Sprintf("[%s], %s", joined(op.Projections, d.list), d.list(op.Columns))
	case *Explode:
		return "Generate", fmt.Sprintf("%s(%s), %s, %t, %s",
			pick(op.Position != nil, "posexplode", "explode"), d.expr(op.Array), d.list(op.Keep), op.Outer, d.list(n.Output[len(op.Keep):]))
	case *Window:
		return "Window", d.window(op)
	case *WindowGroupLimit:
		return "WindowGroupLimit", fmt.Sprintf("%s, %s, %s(), %d, %s", d.list(op.Partition), d.order(op.Order), op.Rank, op.Limit, pick(op.Final, "Final", "Partial"))
	case *Write:
		return "WriteFiles", ""
	case *Aggregate, *Join, *LateralJoin, *Repartition, *Hint, *Shared, *SetOperation, *StageLeaf:
		return d.logicalLine(n)
	}
	return d.physicalLine(n)
}

func (d describer) logicalLine(n *Node) (name, args string) {
	switch op := n.Op.(type) {
	case *Aggregate:
		return "Aggregate", d.list(op.Keys) + ", " + d.list(op.List)
	case *Join:
		args = op.Type.String() + d.optional(op.Cond)
		for side, hint := range op.Hints {
			if hint != NoHint {
				args += fmt.Sprintf(", %vHint=(strategy=%v)", Side(side), hint)
			}
		}
		return "Join", args
	case *LateralJoin:
		return "LateralJoin", op.Type.String() + d.optional(op.Cond) + ", " + d.list(op.Args)
	case *Repartition:
		name = [...]string{"RepartitionByExpression", "RepartitionByRange", "RebalancePartitions", "Coalesce"}[op.Kind]
		return name, d.order(op.Keys) + pick(op.Count == 0, "", ", "+strconv.Itoa(op.Count))
	case *Hint:
		return "ResolvedHint", fmt.Sprintf("(strategy=%v)", op.Hint)
	case *Shared:
		return "CTERelationRef", d.list(n.Output)
	case *SetOperation:
		return pick(op.Except, "Except", "Intersect"), pick(op.All, "All", "")
	}
	return "LogicalQueryStage", d.list(n.Output)
}

func (h JoinHint) String() string {
	return [...]string{"none", "broadcast", "merge", "shuffle_hash", "shuffle_replicate_nl", "no_broadcast_hash", "prefer_shuffle_hash", "hold"}[h]
}

func (d describer) physicalLine(n *Node) (name, args string) {
	switch op := n.Op.(type) {
	case *PhysicalJoin:
		return d.join(op)
	case *PhysicalAggregate:
		limit := pick(op.Limit == 0, "", fmt.Sprintf(", limit=%d", op.Limit))
		return string(op.Method), fmt.Sprintf("(keys=%s, functions=[%s]%s, output=%s)", d.list(op.Keys), joined(op.Calls, d.call), limit, d.list(n.Output))
	case *TopK:
		offset := pick(op.Offset == 0, "", fmt.Sprintf(", offset=%d", op.Offset))
		return "TakeOrderedAndProject", fmt.Sprintf("(limit=%d%s, orderBy=%s, output=%s)", op.N, offset, d.order(op.Order), d.list(n.Output))
	case *CollectLimit:
		return "CollectLimit", fmt.Sprintf("%d, %d", op.N, op.Offset)
	case *Coalesce:
		return "Coalesce", strconv.Itoa(op.Count)
	case *RuntimeFilter:
		return "RuntimeFilter", fmt.Sprintf("%s IN %s of stage %d", d.list(op.Keys), d.list(op.SourceKeys), op.Source.Ref.ID)
	case *Shuffle:
		return "Exchange", d.partitioning(op.Partitioning) + ", " + string(op.Origin)
	case *Broadcast:
		if len(op.Keys) == 0 {
			return "BroadcastExchange", "IdentityBroadcastMode"
		}
		return "BroadcastExchange", fmt.Sprintf("HashedRelationBroadcastMode(List(%s),%t)", joined(op.Keys, d.expr), op.NullAware)
	case *ShuffleRead:
		return "AQEShuffleRead", d.read(op, n.Child())
	case *Stage:
		return stageNames[op.Kind], strconv.Itoa(op.Ref.ID) + op.statistics()
	case *Adaptive:
		return "AdaptiveSparkPlan", fmt.Sprintf("isFinalPlan=%t", op.Final != nil)
	}
	return fmt.Sprintf("%T", n.Op), ""
}

var stageNames = map[results.StageKind]string{
	results.ShuffleStage: "ShuffleQueryStage", results.BroadcastStage: "BroadcastQueryStage",
	results.CacheStage: "TableCacheQueryStage", results.ResultStage: "ResultQueryStage",
}

func (o *Stage) statistics() string {
	if o.Result == nil || o.Kind == results.ResultStage {
		return ""
	}
	return ", " + Stats{float64(o.Result.DataSize), float64(o.Result.Rows), true}.String()
}

func (s Stats) String() string {
	return fmt.Sprintf("Statistics(sizeInBytes=%s%s%s)", conf.FormatSize(s.Size),
		pick(s.Rows < 0, "", fmt.Sprintf(", rowCount=%.0f", s.Rows)), pick(s.Runtime, ", isRuntime=true", ""))
}

func (d describer) scan(op *Scan) (name, args string) {
	args = op.Table.Name() + d.list(op.Columns)
	if len(op.PartitionFilters) > 0 {
		args += " PartitionFilters: " + d.list(op.PartitionFilters)
	}
	switch format := op.Table.Format(); format {
	case "cache":
		return "Scan", "In-memory table " + args
	case "arrow":
		return "Scan", "arrow " + args
	default:
		return "FileScan", format + " " + args
	}
}

func (d describer) join(op *PhysicalJoin) (name, args string) {
	name, args = op.Method.String(), op.Type.String()
	if op.Exists != nil {
		args += "(" + d.expr(op.Exists) + ")"
	}
	build := pick(op.Build == Left, "BuildLeft", "BuildRight")
	switch op.Method {
	case Cartesian:
		return name, strings.TrimPrefix(d.optional(op.Cond), ", ")
	case NestedLoop:
		return name, build + ", " + args + d.optional(op.Cond)
	case ShuffledHash, BroadcastHash:
		args += ", " + build
	}
	args = d.list(op.Keys[Left]) + ", " + d.list(op.Keys[Right]) + ", " + args + d.optional(op.Cond)
	if op.Method == BroadcastHash {
		args += ", " + strconv.FormatBool(op.NullAware)
	}
	return name, pick(op.Skew, "(skew=true) ", "") + args
}

func (d describer) call(call AggregateCall) string {
	return [...]string{"partial_", "merge_", "", ""}[call.Mode] + d.expr(call.Func)
}

func (d describer) window(op *Window) string {
	functions := make([]string, len(op.Functions))
	for i, f := range op.Functions {
		frame := op.Frames[i]
		functions[i] = fmt.Sprintf("%s %s BETWEEN %s AND %s AS %s", d.expr(f.Unaliased()),
			pick(frame.Range, "RANGE", "ROWS"), d.bound(frame.Start), d.bound(frame.End), d.expr(f.Ref()))
	}
	return fmt.Sprintf("[%s], %s, %s", strings.Join(functions, ", "), d.list(op.Partition), d.order(op.Order))
}

func (d describer) bound(b Bound) string {
	if b.Key != nil {
		return d.expr(b.Key)
	}
	rows := strconv.FormatInt(b.Rows, 10)
	return [...]string{"UNBOUNDED PRECEDING", rows + " PRECEDING", "CURRENT ROW", rows + " FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind]
}

func (d describer) partitioning(p Partitioning) string {
	switch p.Kind {
	case Single:
		return p.Kind.String()
	case Hash:
		return fmt.Sprintf("%v(%s, %d)", p.Kind, joined(KeyExprs(p.Keys), d.expr), p.Count)
	case ByOrder:
		return fmt.Sprintf("%v(%s, %d)", p.Kind, joined(p.Keys, d.sortKey), p.Count)
	}
	return fmt.Sprintf("%v(%d)", p.Kind, p.Count)
}

func (d describer) read(op *ShuffleRead, input *Node) string {
	var local, coalesced, skewed bool
	for _, task := range op.Tasks {
		local = local || task.Kind == PartOfMap || task.Kind == WholeMaps
		coalesced = coalesced || task.Kind == WholeReducers && task.Blocks[1]-task.Blocks[0] != 1
		skewed = skewed || task.Kind == PartOfReducer
	}
	label := pick(coalesced, "coalesced", "") + pick(coalesced && skewed, " and ", "") + pick(skewed, "skewed", "")
	label = pick(local, "local", label)
	if !d.counts {
		return label
	}
	reducers := len(input.Op.(*Stage).Result.Blocks.BytesByReducer())
	return fmt.Sprintf("%spartitions=%d->%d", pick(label == "", "", label+", "), reducers, len(op.Tasks))
}
