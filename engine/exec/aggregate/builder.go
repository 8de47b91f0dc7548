package aggregate

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// builder puts one call together from gates and states.
type builder struct {
	set  *callSet
	feed *feed
	call *expr.Expr
	// args are the call's arguments or, when merging, its buffers.
	args           []*expr.Expr
	merging, final bool
}

func (b *builder) function() (function, error) {
	switch name := b.call.Name; name {
	case "count", "count_if":
		return b.count(), nil
	case "sum":
		return b.sum(), nil
	case "avg":
		return b.average(), nil
	case "min", "max":
		return b.extreme(name == "max"), nil
	case "bit_and", "bit_or", "bit_xor":
		return b.folded(), nil
	case "min_by", "max_by":
		return b.extremeBy(name == "max_by"), nil
	case "first", "last":
		return b.pick(name == "last"), nil
	case "collect_list", "collect_set":
		return b.collect(name == "collect_set"), nil
	case "listagg":
		return b.joined(), nil
	case "approx_count_distinct":
		return b.sketch(), nil
	case "mode":
		return b.mode(), nil
	case "percentile", "percentile_disc":
		return b.percentile(name == "percentile_disc"), nil
	}
	if formula, ok := statistics[b.call.Name]; ok {
		return b.statistic(formula), nil
	}
	return function{}, types.Errorf("INTERNAL_ERROR", "%s is no aggregate function", b.call.Name)
}

// gate returns the gate that applies a test to the given arguments. With none, every row of the feed passes.
func (b *builder) gate(t test, args ...*expr.Expr) *gate {
	args = slices.DeleteFunc(slices.Clone(args), func(arg *expr.Expr) bool {
		return t == notNull && arg.Kind == expr.Literal && !arg.Value.Null
	})
	columns := b.feed.positions(args)
	for _, g := range b.feed.gates {
		if g.test == t && slices.Equal(g.columns, columns) {
			return g
		}
	}
	g := &gate{test: t, columns: columns}
	b.feed.gates = append(b.feed.gates, g)
	return g
}

// attach puts a state behind a gate and returns it, or the one of the same kind and arguments that is there already.
func attach[S state](b *builder, g *gate, kind string, s S, args ...*expr.Expr) S {
	columns := b.feed.positions(args)
	for _, in := range g.inlets {
		if in.kind == kind && slices.Equal(in.columns, columns) {
			return in.state.(S)
		}
	}
	g.inlets = append(g.inlets, &inlet{kind, columns, s, make([]*vector.Vector, len(args)), make([]vector.Buffer, len(args))})
	return s
}

func (b *builder) tally(g *gate) {
	if g.tallied = true; b.set.mayBeEmpty && g.own == nil {
		g.own = &counter{account: b.set.account}
	}
}

// counts returns a way to read how many rows of each group have passed a gate.
func (b *builder) counts(g *gate) func(from, to int) []int64 {
	set := b.set
	if b.tally(g); g.own == nil && set.rows == nil {
		set.rows = &counter{account: set.account}
	}
	return func(from, to int) []int64 {
		if g.own != nil {
			return g.own.counts[from:to]
		}
		return set.rows.counts[from:to]
	}
}

// emptiness returns a way to read which groups have had no row pass a gate. It gives nil for none.
func (b *builder) emptiness(g *gate) func(from, to int) []bool {
	b.tally(g)
	var empty []bool
	return func(from, to int) []bool {
		if g.own == nil || !slices.Contains(g.own.counts[from:to], 0) {
			return nil
		}
		empty = vector.Resize(empty, to-from)
		for i, count := range g.own.counts[from:to] {
			empty[i] = count == 0
		}
		return empty
	}
}

// fromBuffers returns the function whose result is worked out from its buffers.
func fromBuffers(buffers func(from, to int) ([]*vector.Vector, error), finish func([]*vector.Vector) (*vector.Vector, error)) function {
	return function{buffers, func(from, to int) (*vector.Vector, error) {
		columns, err := buffers(from, to)
		if err != nil {
			return nil, err
		}
		return finish(columns)
	}}
}

// firstBuffer returns the function whose result is its first buffer.
func firstBuffer(buffers func(from, to int) []*vector.Vector) function {
	return fromBuffers(
		func(from, to int) ([]*vector.Vector, error) { return buffers(from, to), nil },
		func(columns []*vector.Vector) (*vector.Vector, error) { return columns[0], nil })
}

// flags fills out with a boolean column. Nil values are all false.
func flags(out *vector.Buffer, values []bool, rows int) *vector.Vector {
	v := out.Reset(types.Of(types.Boolean), rows)
	clear(v.Slots)
	for i, value := range values {
		v.Slots[i] = int64(simd.Count(value))
	}
	return v
}
