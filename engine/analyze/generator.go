package analyze

import (
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

func isGenerator(call *sql.Call) bool {
	name := strings.TrimSuffix(call.Name, "_outer")
	return name == "explode" || name == "posexplode"
}

// generator analyzes explode or posexplode, and returns an operator whose Keep is yet to be set, and its new columns.
func (s *scope) generator(call *sql.Call, names []string) (*plan.Explode, []*expr.Expr) {
	defaults := []string{"col"}
	if strings.HasPrefix(call.Name, "pos") {
		defaults = []string{"pos", "col"}
	}
	if names == nil {
		names = defaults
	}
	op := &plan.Explode{Outer: strings.HasSuffix(call.Name, "_outer")}
	switch {
	case !isGenerator(call):
		s.unsupported(call.Pos, "The generator "+quoted(call.Name))
	case len(call.Args) != 1:
		s.failf(call.Pos, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "%s takes one argument.", call.Name)
	case len(names) != len(defaults):
		s.failf(call.Pos, "UDTF_ALIAS_NUMBER_MISMATCH", "%s gives %d columns, and there are %d names.", call.Name, len(defaults), len(names))
	default:
		if op.Array = s.expr(call.Args[0]); op.Array.Type.Kind != types.Array {
			s.failf(call.Pos, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "%s takes an array, not a %v.", call.Name, op.Array.Type)
		}
	}
	if s.err != nil {
		return nil, nil
	}
	op.Element = s.newColumn(names[len(names)-1], op.Array.Type.Elem(), op.Outer || mayHoldNulls(op.Array))
	if len(names) == 1 {
		return op, []*expr.Expr{op.Element}
	}
	op.Position = s.newColumn(names[0], types.Of(types.Int), op.Outer)
	return op, []*expr.Expr{op.Position, op.Element}
}

func mayHoldNulls(array *expr.Expr) bool {
	if array.Is("array") {
		return slices.ContainsFunc(array.Args, func(element *expr.Expr) bool { return element.Nullable })
	}
	return !array.Is("sequence") && !array.Is("split")
}

func explode(op *plan.Explode, input *plan.Node) *plan.Node {
	op.Keep = input.Output
	return plan.New(op, input)
}

func (a *analyzer) lateralView(view *sql.LateralView, input relation, c context) relation {
	call := *view.Call
	if view.Outer && !strings.HasSuffix(call.Name, "_outer") && isGenerator(&call) {
		call.Name += "_outer"
	}
	op, columns := a.scope(input, c, "LATERAL VIEW").generator(&call, view.Columns)
	if a.err != nil {
		return oneRow()
	}
	return relation{explode(op, input.node), slices.Concat(input.origins, slices.Repeat([]origin{{table: view.Name}}, len(columns)))}
}
