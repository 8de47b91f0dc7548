package expr

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func conversionFunctions() []function {
	all := []function{
		{signature: "cast(x any) any", doc: "Written CAST(x AS type) or x::type. TRY_CAST gives NULL where a cast would fail.",
			fails: failsInANSI, kernel: castKernel,
			resolve: func(r *resolver, _ *Expr) *Expr { return r.refuse("PARSE_SYNTAX_ERROR", "write CAST(x AS type)") }},
		{signature: "typeof(x any) string", doc: "The name of x's type.",
			resolve: func(_ *resolver, e *Expr) *Expr { return newString(e.Args[0].Type.String()) }},
	}
	for _, name := range []string{"boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "string", "binary", "date", "timestamp"} {
		all = append(all, function{signature: name + "(x any) " + name, doc: "CAST(x AS " + name + ").",
			resolve: func(r *resolver, e *Expr) *Expr {
				if name == "decimal" {
					e.Type = types.DecimalOf(10, 0)
				}
				return r.cast(e.Args[0], e.Type)
			}})
	}
	return all
}

// isRelabel reports whether a cast leaves every slot as it is.
func isRelabel(from, to types.Type) bool {
	exact := func(t types.Type) bool { return t.Kind >= types.Boolean && t.Kind <= types.Decimal }
	return from.IsBytes() && to.IsBytes() || from.Kind == types.Float && to.Kind == types.Double ||
		exact(from) && exact(to) && to.Kind >= from.Kind && from.Scale == to.Scale && castIsSafe(from, to)
}

func relabelKernel(p *program, call *Expr) kernel {
	x := p.operand(call.Args[0])
	var view vector.Vector
	return func(rows) (*vector.Vector, error) {
		view = *x.Vector
		view.Type, view.Dict, view.Codes = call.Type, nil, nil
		return &view, nil
	}
}

func castKernel(p *program, call *Expr) kernel {
	from, to := call.Args[0].Type, call.Type
	exact := from.IsIntegral() || from.Kind == types.Decimal
	switch {
	case from.Kind == types.Null:
		p.operand(call.Args[0]) // it may raise an error
		return literalKernel(NewNull(to))
	case from == to || isRelabel(from, to):
		return relabelKernel(p, call)
	case to.Kind == types.Array:
		return arrayCastKernel(p, call)
	case exact && to.Kind == types.Double:
		return optimistic(p, call, exactToDouble, castNumber)
	case exact && to.Kind == types.Decimal:
		return optimistic(p, call, rescaleLoop(int(to.Scale-from.Scale)), castNumber)
	case from.IsIntegral() && to.IsIntegral():
		return optimistic(p, call, func(out *vector.Vector, args []*step) bool {
			copy(out.Slots, args[0].Slots)
			return simd.Width(out.Slots) <= widthOf(to)
		}, castNumber)
	}
	return perRow(castRow(from, to))(p, call)
}

func castRow(from, to types.Type) func(r *row) {
	switch {
	case to.Kind == types.String && from.IsIntegral():
		return func(r *row) { r.setAppended(strconv.AppendInt(r.text(), r.int(0), 10)) }
	case to.Kind == types.String && from.Kind == types.Date:
		return func(r *row) { r.setAppended(calendar.AppendDate(r.text(), r.int(0))) }
	case to.Kind == types.String:
		return func(r *row) { r.setAppended(appendText(r.text(), r.env, r.args[0], r.at)) }
	case from.Kind == types.String:
		return castString
	case to.Kind == types.Binary:
		return func(r *row) {
			var word [8]byte
			binary.BigEndian.PutUint64(word[:], uint64(r.int(0)))
			r.setAppended(append(r.text(), word[8-from.DefaultSize():]...))
		}
	case isDatetime(from) && isDatetime(to):
		return castDatetime
	case from.Kind == types.Date:
		return (*row).setNull
	case isInterval(from) && isInterval(to):
		return func(r *row) { r.setInt(truncateInterval(r.int(0), to)) }
	case from.IsFloating():
		return castFloat
	}
	return castNumber
}

func exactToDouble(out *vector.Vector, args []*step) bool {
	x, dst := args[0], out.Floats()
	for i, n := range x.Slots {
		dst[i] = float64(n)
	}
	if x.Type.Scale == 0 {
		return x.Highs == nil
	}
	divisor := math.Pow10(int(x.Type.Scale))
	for i := range dst {
		dst[i] /= divisor
	}
	return x.Highs == nil && x.Type.Scale <= 22 && simd.Width(x.Slots) <= 53 // both operands were exact
}

// rescaleLoop moves a decimal's point by places, rounding half up.
func rescaleLoop(places int) func(out *vector.Vector, args []*step) bool {
	up := upscaler{places: max(places, 0)}
	return func(out *vector.Vector, args []*step) bool {
		scaled, fits := up.apply(args[0])
		if !fits || -places > types.MaxLongPrecision || simd.Width(scaled) > 62 {
			return false
		}
		if copy(out.Slots, scaled); places < 0 {
			roundOff(out.Slots, -places)
		}
		return fitsPrecision(out)
	}
}

// fitsPrecision reports whether all slots of a decimal column fit its precision.
func fitsPrecision(v *vector.Vector) bool {
	if v.Type.IsWide() {
		return true
	}
	limit, beyond := decimal.Pow10(int(v.Type.Precision))-1, 0
	for _, n := range v.Slots {
		beyond += simd.Count(uint64(n+limit) > uint64(2*limit))
	}
	return beyond == 0
}

// microsScale is the scale at which microseconds read as seconds.
const microsScale = 6

// castNumber casts from a type that reads as a decimal: a boolean, an integer, a decimal, a timestamp or an interval.
func castNumber(r *row) {
	from, to := r.typeOf(0), r.out.Type
	n, scale := r.decimal(0), r.scale(0)
	if from.Kind == types.Timestamp || isInterval(from) && from.To == types.Second {
		scale = microsScale
	} else if isInterval(from) {
		n = decimal.From64(r.int(0) / unitLengths[from.To])
	}
	switch {
	case to.Kind == types.Boolean:
		r.setBool(n != decimal.Int{})
	case to.IsFloating():
		r.setFloat(decimal.Float(n, scale, 8*int(to.DefaultSize())))
	case to.Kind == types.Decimal:
		r.setDecimal(decimal.Shift(n, int(to.Scale)-scale, decimal.HalfUp))
	case from.Kind == types.Timestamp:
		r.setCastInteger(decimal.Shift(n, -scale, decimal.Floor))
	case to.IsIntegral():
		r.setCastInteger(decimal.Shift(n, -scale, decimal.Down))
	case from.Kind == types.Boolean:
		r.setInt(r.int(0))
	case to.Kind == types.Timestamp:
		micros, fits := decimal.Shift(n, microsScale-scale, decimal.Down)
		if r.setInt(int64(micros.Lo)); !fits || !micros.Is64() {
			r.setInt(n.Hi>>63 ^ math.MaxInt64)
		}
	case to.To == types.Second:
		r.setCastInteger(decimal.Shift(n, microsScale-scale, decimal.HalfUp))
	default:
		r.setCastInteger(decimal.Product(n, decimal.From64(unitLengths[to.To]), -scale))
	}
}

func (r *row) setCastInteger(n decimal.Int, fits bool) {
	wrapped, from := wrap(int64(n.Lo), r.out.Type), r.typeOf(0)
	switch {
	case fits && decimal.From64(wrapped) == n:
		r.setInt(wrapped)
	case isInterval(from) || isInterval(r.out.Type):
		r.fail("CAST_OVERFLOW", "%s overflows", r.describe())
	case r.call.Mode == Legacy && from.Kind != types.Timestamp:
		r.setInt(wrapped)
	default:
		r.invalid("CAST_OVERFLOW", "%s overflows", r.describe())
	}
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// saturate converts as Java does: NaN is 0, and what is out of range becomes the nearest integer of the given width.
func saturate(f float64, width int) int64 {
	switch limit := float64(uint64(1) << width); {
	case math.IsNaN(f):
		return 0
	case f >= limit:
		return 1<<width - 1
	case f <= -limit:
		return -1 << width
	}
	return int64(f)
}

func castFloat(r *row) {
	switch f, to := r.float(0), r.out.Type; {
	case to.Kind == types.Boolean:
		r.setBool(f != 0)
	case to.IsFloating():
		r.setFloat(f)
	case to.Kind == types.Decimal && !isFinite(f):
		r.setNull()
	case to.Kind == types.Decimal:
		r.setDecimal(decimal.FromFloat(f, int(to.Scale), decimal.HalfUp))
	case to.Kind == types.Timestamp && !isFinite(f):
		r.invalid("CAST_INVALID_INPUT", "%s has no value", r.describe())
	default:
		if to.Kind == types.Timestamp {
			f *= float64(calendar.Second)
		}
		width := widthOf(to)
		if fits := math.Floor(f) <= float64(int64(1)<<width-1) && math.Ceil(f) >= float64(int64(-1)<<width); fits || r.call.Mode == Legacy {
			r.setInt(wrap(saturate(f, max(width, 31)), to))
		} else {
			r.invalid("CAST_OVERFLOW", "%s overflows", r.describe())
		}
	}
}

func castDatetime(r *row) {
	switch {
	case r.out.Type.Kind == types.Date:
		r.setInt(calendar.FloorDiv(r.wall(0), calendar.Day))
	case r.typeOf(0).Kind != types.Date:
		r.setWall(r.wall(0))
	case max(r.int(0), -r.int(0)) > math.MaxInt64/calendar.Day:
		r.setTime(0, false)
	default:
		r.setWall(r.int(0) * calendar.Day)
	}
}

// wall reads a timestamp of either kind as the clock shows it.
func (r *row) wall(arg int) int64 { return calendar.Wall(r.int(arg), r.env.zoneOf(r.typeOf(arg))) }

func (r *row) setWall(wall int64) { r.setInt(calendar.Instant(wall, r.env.zoneOf(r.out.Type))) }

// arrayCastKernel gathers the rows' elements and casts them as one column.
func arrayCastKernel(p *program, call *Expr) kernel {
	x, elem := p.operand(call.Args[0]), NewColumn(1, "element", call.Args[0].Type.Elem(), true)
	cast, err := NewProjector(p.Env, []*Expr{{Kind: Call, Name: Cast, Type: call.Type.Elem(), Mode: call.Mode, Args: []*Expr{elem}}}, []*Expr{elem})
	if err != nil {
		p.fail(err)
	}
	packed := vector.New(call.Args[0].Type)
	var view vector.Vector
	return func(rows) (*vector.Vector, error) {
		packed.Clear()
		if err := packed.Append(x.Vector); err != nil {
			return nil, err
		}
		elems, err := cast.Eval(&vector.Batch{Columns: []*vector.Vector{packed.Elems}, Rows: packed.Elems.Len()})
		if err != nil {
			return nil, err
		}
		view = *packed
		view.Type, view.Elems = call.Type, elems.Columns[0]
		return &view, nil
	}
}
