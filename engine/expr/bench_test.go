package expr_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func BenchmarkFilterAndProject(b *testing.B) {
	const rows = 4096
	batch := vectortest.Integers(rows, func(row int) int { return row * 7919 % 10_000 }, func(row int) int { return 1 + row*31%5000 })
	batch.Columns[0].Type, batch.Columns[1].Type = types.DecimalOf(15, 2), types.DecimalOf(15, 2)
	words := vector.New(types.Of(types.String))
	for row := range rows {
		words.AppendValue(types.Value{Str: []string{"parcels wait quietly", "orders arrive late", "beside the door"}[row%3]})
	}
	batch.Columns = append(batch.Columns, words)
	env, columns := expr.NewEnv(conf.Defaults()), vectortest.Columns(1, vectortest.TypesOf(batch))
	call := func(name string, args ...*expr.Expr) *expr.Expr {
		e, err := expr.Resolve(env, name, args...)
		require.NoError(b, err)
		return e
	}
	text := func(s string) *expr.Expr { return expr.NewLiteral(words.Type, types.Value{Str: s}) }
	x, y, s := columns[0], columns[1], columns[2]
	for _, e := range []*expr.Expr{
		call(expr.Less, x, y), call(expr.Like, s, text("%arrive%")), call("rlike", s, text("[a-z]+ly$")),
		call("*", x, y), call("/", x, y), call("upper", s),
	} {
		b.Run(e.Name, func(b *testing.B) {
			projector, err := expr.NewProjector(env, []*expr.Expr{e}, columns)
			require.NoError(b, err)
			run := func() { _, err = projector.Eval(batch) }
			if e.Type.Kind == types.Boolean {
				selector, failure := expr.NewSelector(env, e, columns)
				require.NoError(b, failure)
				run = func() { _, err = selector.Select(batch, nil) }
			}
			for b.Loop() {
				run()
			}
			require.NoError(b, err)
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
