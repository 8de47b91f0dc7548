package analyze

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// windowCall is a function with its OVER clause, and the column that stands in for it.
type windowCall struct {
	column    *expr.Expr
	call      *expr.Expr
	partition []*expr.Expr
	order     []plan.SortKey
	frame     *sql.Frame
}

func (w *windowCall) mapInputs(f func(*expr.Expr) *expr.Expr) {
	w.call, w.partition = w.call.MapArgs(f), expr.Map(w.partition, f)
	w.order = expr.Map(w.order, func(key plan.SortKey) plan.SortKey {
		key.Expr = f(key.Expr)
		return key
	})
}

// specification follows the names of windows to the one that is spelt out.
func (b *selection) specification(w *sql.Window) *sql.Window {
	for hops := 0; w.Name != ""; hops++ {
		next := b.syntax.Windows[w.Name]
		if next == nil || hops > len(b.syntax.Windows) {
			b.failf(w.Pos, "MISSING_WINDOW_SPECIFICATION", "No WINDOW clause defines %s.", quoted(w.Name))
			return &sql.Window{}
		}
		w = next
	}
	return w
}

// defaultFrame returns the frame of a window that names none.
func defaultFrame(spec *sql.Window, rowByRow bool) *sql.Frame {
	frame := &sql.Frame{Lower: sql.Bound{Kind: sql.Preceding}}
	switch {
	case rowByRow:
	case spec.OrderBy != nil:
		frame.Range = true
	default:
		frame.Upper.Kind = sql.Following
	}
	return frame
}

// window notes a call over a window, and returns the column that will hold its result.
func (s *scope) window(syntax *sql.Call, call *expr.Expr) *expr.Expr {
	b := s.selection
	spec := b.specification(syntax.Over)
	w := &windowCall{call: call, frame: spec.Frame, partition: s.exprs(spec.PartitionBy)}
	for _, item := range spec.OrderBy {
		w.order = append(w.order, sortKey(s.expr(item.Expr), item))
	}
	fixedFrame := call.Kind == expr.Window && call.Name != "nth_value"
	if w.frame == nil {
		w.frame = defaultFrame(spec, fixedFrame)
	}
	switch fixed := defaultFrame(spec, true); {
	case call.Distinct:
		return s.failf(syntax.Pos, "DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "A window function cannot have DISTINCT.")
	case call.Filter != nil:
		return s.unsupported(syntax.Pos, "FILTER on a window function")
	case call.Kind == expr.Window && w.order == nil:
		return s.failf(syntax.Pos, "WINDOW_FUNCTION_FRAME_NOT_ORDERED", "%s needs a window with ORDER BY.", syntax.Name)
	case fixedFrame && (w.frame.Range || w.frame.Lower != fixed.Lower || w.frame.Upper != fixed.Upper):
		return s.failf(w.frame.Pos, "WINDOW_FUNCTION_AND_FRAME_MISMATCH", "%s cannot have this frame; leave it out.", syntax.Name)
	}
	w.column = s.newColumn("_we", call.Type, call.Nullable)
	b.windows = append(b.windows, w)
	b.late.Add(w.column.ID)
	return w.column
}

// windowOperators stacks an operator for each distinct partitioning and order, in the order of first use.
func (b *selection) windowOperators(node *plan.Node) *plan.Node {
	var ops []*plan.Window
	for _, w := range b.windows {
		at := slices.IndexFunc(ops, func(op *plan.Window) bool {
			return expr.SameList(op.Partition, w.partition) && slices.EqualFunc(op.Order, w.order, plan.SortKey.Same)
		})
		if at < 0 {
			at, ops = len(ops), append(ops, &plan.Window{Partition: w.partition, Order: w.order})
		}
		ops[at].Functions = append(ops[at].Functions, w.call.As(w.column.ID, w.column.Name))
		ops[at].Frames = append(ops[at].Frames, b.frame(w))
	}
	for _, op := range ops {
		node = plan.New(op, node)
	}
	return node
}

const badFrame = "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_"

func (b *selection) frame(w *windowCall) plan.Frame {
	pos := w.frame.Pos
	start, from := b.bound(w, w.frame.Lower)
	end, to := b.bound(w, w.frame.Upper)
	switch {
	case start.Kind == plan.UnboundedFollowing || end.Kind == plan.UnboundedPreceding:
		b.failf(pos, badFrame+"INVALID_BOUND", "A frame cannot start at UNBOUNDED FOLLOWING or end at UNBOUNDED PRECEDING.")
	case from != nil && to != nil && from.Type == to.Type && types.Compare(from.Type, from.Value, to.Value) > 0:
		b.failf(pos, badFrame+"WRONG_COMPARISON", "The frame starts after it ends.")
	case w.frame.Range && w.order == nil && (start.Kind != plan.UnboundedPreceding || end.Kind != plan.UnboundedFollowing):
		b.failf(pos, "DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER", "A RANGE frame needs ORDER BY.")
	}
	return plan.Frame{Range: w.frame.Range, Start: start, End: end}
}

// bound returns one end of a frame and, if it has one, its distance after the current row as a literal.
func (b *selection) bound(w *windowCall, syntax sql.Bound) (plan.Bound, *expr.Expr) {
	preceding := syntax.Kind == sql.Preceding
	switch {
	case syntax.Kind == sql.CurrentRow, syntax.Offset != nil && w.frame.Range && w.order == nil:
		return plan.Bound{Kind: plan.CurrentRow}, nil
	case syntax.Offset == nil && preceding:
		return plan.Bound{Kind: plan.UnboundedPreceding}, nil
	case syntax.Offset == nil:
		return plan.Bound{Kind: plan.UnboundedFollowing}, nil
	}
	pos := syntax.Offset.Position()
	distance := b.scope(oneRow(), context{}, "a window's frame").expr(syntax.Offset)
	if !expr.Foldable(distance) || b.evaluate(pos, distance).Null {
		return plan.Bound{}, b.failf(pos, badFrame+"WITHOUT_FOLDABLE", "The bound of a frame must be a constant other than NULL.")
	}
	bound, signed := plan.Bound{Kind: plan.Following}, distance
	if preceding {
		bound.Kind, signed = plan.Preceding, b.resolve(pos, "negative", distance)
	}
	switch {
	case w.frame.Range:
		bound.Key = b.movedKey(pos, w.order, distance, preceding)
	case !distance.Type.IsIntegral():
		b.failf(pos, badFrame+"UNACCEPTED_TYPE", "The bound of a ROWS frame must be an integer, not a %v.", distance.Type)
	default:
		if bound.Rows = b.evaluate(pos, distance).Int; bound.Rows < 0 {
			bound = plan.Bound{Kind: plan.Preceding + plan.Following - bound.Kind, Rows: -bound.Rows}
		}
	}
	return bound, expr.NewLiteral(signed.Type, b.evaluate(pos, signed))
}

// movedKey returns the sort key of a RANGE frame, moved by distance along or against the order.
func (b *selection) movedKey(pos sql.Pos, order []plan.SortKey, distance *expr.Expr, preceding bool) *expr.Expr {
	if len(order) > 1 {
		return b.failf(pos, "DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER", "A RANGE frame with a distance needs exactly one ORDER BY key.")
	}
	key, operator := order[0].Expr, "+"
	if preceding != order[0].Descending {
		operator = "-"
	}
	switch kind := key.Type.Kind; {
	case kind == types.Decimal && distance.Type.IsNumeric(): // it may need a digit more than the key
		moved := b.resolve(pos, operator, key, b.cast(pos, distance, key.Type))
		return b.cast(pos, moved, types.DecimalOf(int(key.Type.Precision)+1, int(key.Type.Scale)))
	case key.Type.IsNumeric() && distance.Type.IsNumeric():
		distance = b.cast(pos, distance, key.Type)
	case kind < types.Date || kind == types.Array:
		return b.failf(pos, badFrame+"UNACCEPTED_TYPE", "A RANGE frame cannot move a %v by a %v.", key.Type, distance.Type)
	}
	return b.cast(pos, b.resolve(pos, operator, key, distance), key.Type)
}
