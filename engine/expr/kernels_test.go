package expr

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

var callsEach = flag.Int("calls", 25, "how many random calls of each function TestKernels makes")

var argumentTypes = []types.Type{
	booleanType, types.Of(types.TinyInt), intType, bigintType, types.Of(types.Float), doubleType,
	types.DecimalOf(5, 2), types.DecimalOf(18, 6), types.DecimalOf(38, 0), types.DecimalOf(38, 20),
	stringType, types.Of(types.Binary), dateType, timestampType, types.Of(types.TimestampNTZ), monthsType, durationType,
	types.ArrayOf(intType), types.ArrayOf(stringType), types.ArrayOf(doubleType), types.ArrayOf(types.DecimalOf(38, 0)), types.ArrayOf(types.ArrayOf(intType)),
}

var awkwardTexts = []string{
	"", " ", "a", "a,b,,a", ",", "É😀z", "\xff", "1", "-2.5", "1e400", "ff", "true", "2024-02-29", "2024-03-10 02:30:00", "%a_", "(a)|b", "[", "$1", "%s %d",
	"yyyy-MM-dd", "month", "hour", "utf-8", "UTF-16", "Europe/Paris", "$.a[0]", `{"a":[1,null]}`, "S99.9", "http://h/p?a=1", "QUERY", "TU",
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// drawValue gives small values, and if wild is set at times the ends of the type's range.
func drawValue(random *rand.Rand, t types.Type, wild bool) types.Value {
	small, extreme := int64(random.IntN(9)-3), wild && random.IntN(4) == 0
	switch {
	case t.Kind == types.Boolean:
		return types.BoolValue(small > 0)
	case t.IsBytes():
		return types.Value{Str: pick(random, awkwardTexts...)}
	case t.Kind == types.Array:
		elems := make([]types.Value, random.IntN(4))
		for i := range elems {
			elems[i] = pick(random, types.NullValue(), drawValue(random, t.Elem(), wild), drawValue(random, t.Elem(), wild), drawValue(random, t.Elem(), false))
		}
		return types.Value{Elems: elems}
	case t.IsFloating() && extreme:
		return types.FloatValue(pick(random, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1<<63, -math.MaxFloat32))
	case t.IsFloating():
		return types.FloatValue(float64(small) / 2)
	case t.IsWide() && extreme:
		return types.Value{Int: pick[int64](random, 0, -1, math.MinInt64), High: pick[int64](random, 0, -1, 1<<62, -1<<62)}
	case t.Kind == types.Decimal && extreme:
		return types.DecimalValue(pick[int64](random, 1, -1) * (int64(math.Pow10(int(t.Precision))) - 1))
	case t.Kind == types.Decimal:
		return types.DecimalValue(small * 50)
	case t.Kind == types.Date && extreme:
		return types.Value{Int: calendar.Date(pick[int64](random, -200_000, 1, 9999, 200_000), 1, 31)}
	case extreme:
		return types.Value{Int: -1<<widthOf(t) ^ pick[int64](random, 0, -1)}
	case t.Kind == types.Timestamp || t.Kind == types.TimestampNTZ || t.Kind == types.DayTimeInterval:
		small *= 11 * calendar.Hour
	}
	return types.Value{Int: small}
}

// trial is a call of columns and literals, and rows for those columns.
type trial struct {
	env     Env
	call    *Expr
	columns []*Expr
	rows    [][]types.Value
}

func drawTrial(random *rand.Rand, f *function, zone *time.Location) (c trial, err error) {
	s := parseSignature(f.signature)
	wild := random.IntN(2) == 0 && s.name != "sequence"
	c.env, c.rows = Env{Mode: pick(random, ANSI, Legacy), Zone: zone}, make([][]types.Value, 20)
	var args []*Expr
	var t types.Type
	for i := 0; !s.takes(i) || s.takes(i+1) && i < 7 && random.IntN(2) == 0; i++ {
		p := s.param(i)
		if fitting := slices.DeleteFunc(slices.Clone(argumentTypes), func(t types.Type) bool { return !p.accepts(t) }); i == 0 || !p.accepts(t) || random.IntN(2) == 0 {
			t = pick(random, fitting...)
		}
		if p.constant || i > 0 && random.IntN(3) == 0 {
			args = append(args, NewLiteral(t, drawValue(random, t, wild)))
			continue
		}
		column := NewColumn(ID(i), "c", t, random.IntN(2) == 0)
		args, c.columns = append(args, column), append(c.columns, column)
		for row := range c.rows {
			if c.rows[row] = append(c.rows[row], drawValue(random, t, wild)); column.Nullable && random.IntN(5) == 0 {
				c.rows[row][len(c.columns)-1].Null = true
			}
		}
	}
	if s.name == Cast {
		c.env.Mode = pick(random, ANSI, Legacy, Try)
		c.call, err = CastTo(c.env, args[0], pick(random, argumentTypes...))
		return c, err
	}
	c.call, err = Resolve(c.env, s.name, args...)
	return c, err
}

// batch leaves under each NULL the value that was drawn.
func (c trial) batch(rows [][]types.Value) *vector.Batch {
	b := vector.NewBatch(Types(c.columns))
	for i, column := range b.Columns {
		var nulls []bool
		for _, row := range rows {
			value := row[i]
			nulls, value.Null = append(nulls, value.Null), false
			column.AppendValue(value)
		}
		if slices.Contains(nulls, true) {
			column.Nulls = nulls
		}
	}
	b.Rows = len(rows)
	return b
}

func (c trial) check(t *testing.T) {
	alone, err := NewProjector(c.env, []*Expr{c.call}, c.columns)
	require.NoError(t, err)
	var valid [][]types.Value
	var want []types.Value
	for i, row := range c.rows {
		out, err := alone.Eval(c.batch(c.rows[i : i+1]))
		if err != nil {
			badConstant := provenSafe(c.call) && strings.Contains(err.Error(), "pattern")
			require.True(t, CanFail(c.call) || IsTooLarge(err) || badConstant, "%v of %v fails, though it is said not to: %v", c.call, row, err)
			continue
		}
		valid, want = append(valid, row), append(want, out.Columns[0].Value(0))
		require.True(t, c.call.Nullable || !out.Columns[0].IsNull(0), "%v of %v is NULL, though it is said not to be", c.call, row)
	}
	out, err := alone.Eval(c.batch(valid))
	require.NoError(t, err, c.call)
	for v := out.Columns[0]; v != nil; v = v.Elems {
		require.True(t, (v.Nulls == nil || len(v.Nulls) == v.Len()) && (v.Highs == nil || len(v.Highs) == v.Len()), "%v makes a ragged column", c.call)
	}
	for i, value := range want {
		got := out.Columns[0].Value(i)
		require.True(t, c.same(value, got), "%v of %v is %v alone and %v in a batch", c.call, valid[i], value, got)
	}
	for i, value := range want[:min(3, len(want))] {
		constant := c.call.Substitute(c.constants(valid[i]))
		got, err := Evaluate(c.env, constant)
		require.NoError(t, err, constant)
		require.True(t, c.same(value, got), "%v is %v, but %v of columns", constant, got, value)
	}
}

func (c trial) constants(row []types.Value) (named []*Expr) {
	for i, column := range c.columns {
		literal := NewLiteral(column.Type, row[i])
		if literal.Value.Null {
			literal = NewNull(column.Type)
		}
		named = append(named, literal.As(column.ID, column.Name))
	}
	return named
}

func (c trial) same(a, b types.Value) bool {
	return a.Same(b) || c.call.Type.IsFloating() && math.IsNaN(a.Float()) && math.IsNaN(b.Float())
}

// TestKernels holds every function to what planning and batching assume: a row's result depends neither on its neighbours
// nor on which arguments are constants, and a call is NULL or fails only if it says that it may.
func TestKernels(t *testing.T) {
	zone, _ := calendar.LoadZone("America/New_York")
	for _, family := range families() {
		for i, f := range family.functions {
			if family.kind != Call || family.title == internalFamily || f.volatile || strings.Contains(f.signature, " "+lambda) {
				continue
			}
			t.Run(signatureNames(f.signature)[0], func(t *testing.T) {
				random := rand.New(rand.NewPCG(uint64(i), 1))
				calls := *callsEach
				if strings.Contains(f.signature, " any") { // it has far more forms
					calls *= 3
				}
				for range calls {
					if c, err := drawTrial(random, &f, zone); err == nil && Deterministic(c.call) {
						c.check(t)
					}
				}
			})
		}
	}
}
