package analyze

import (
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// columnName returns the name that Spark gives a select item without an alias.
func (s *scope) columnName(e sql.Expr) string {
	if cast, ok := e.(*sql.Cast); ok {
		if _, ofColumn := cast.Input.(*sql.Name); ofColumn {
			e = cast.Input
		}
	}
	w := nameWriter{scope: s}
	w.write(e)
	return w.text.String()
}

type nameWriter struct {
	*scope
	text strings.Builder
}

// write appends strings, expressions and comma-separated lists of them.
func (w *nameWriter) write(parts ...any) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			w.text.WriteString(part)
		case sql.Expr:
			w.expression(part)
		case []sql.Expr:
			separator := ""
			for _, e := range part {
				w.write(separator, e)
				separator = ", "
			}
		}
	}
}

func (w *nameWriter) expression(e sql.Expr) {
	switch e := e.(type) {
	case *sql.Name:
		w.write(e.Parts[len(e.Parts)-1])
	case *sql.Literal:
		w.constant(w.literal(e))
	case *sql.Interval:
		w.constant(w.interval(e))
	case *sql.Star:
		for i, column := range w.star(e) {
			w.write(either(i > 0, ", ", ""), column.Name)
		}
	case *sql.Call:
		w.function(e)
	case *sql.Case:
		w.write("CASE")
		for i, when := range e.Whens {
			if e.Operand != nil {
				when = &sql.Call{Name: expr.Equal, Args: []sql.Expr{e.Operand, when}}
			}
			w.write(" WHEN ", when, " THEN ", e.Then[i])
		}
		if e.Else != nil {
			w.write(" ELSE ", e.Else)
		}
		w.write(" END")
	case *sql.Cast:
		if e.Try {
			w.write("TRY_")
		}
		t, _ := Type(e.Type) // checked when the item was resolved
		w.write("CAST(", e.Input, " AS ", strings.ToUpper(t.String()), ")")
	case *sql.Lambda:
		w.write("lambdafunction(", e.Body, ", ", strings.Join(e.Parameters, ", "), ")")
	case *sql.Tuple:
		w.write("(", e.Items, ")")
	case *sql.Subquery:
		w.write("scalarsubquery()")
	case *sql.Exists:
		w.write("exists()")
	case *sql.InSubquery:
		w.write("(", e.Value, " IN (listquery()))")
	}
}

func (w *nameWriter) constant(e *expr.Expr) {
	if e.Value.Null {
		w.write("NULL")
		return
	}
	switch text := expr.FormatValue(w.env, e.Type, e.Value); e.Type.Kind {
	case types.Date, types.Timestamp, types.TimestampNTZ:
		w.write(strings.ToUpper(e.Type.String()), " '", text, "'")
	default:
		w.write(text)
	}
}

// spellings holds the calls that are not written name(arguments). Each _ stands for the next argument.
var spellings = map[string]string{
	"and": "(_ AND _)", "or": "(_ OR _)", "not": "(NOT _)", "negative": "(- _)", "positive": "(+ _)", "~": "~_",
	"+": "(_ + _)", "-": "(_ - _)", "*": "(_ * _)", "/": "(_ / _)", "%": "(_ % _)", "div": "(_ div _)",
	"&": "(_ & _)", "|": "(_ | _)", "^": "(_ ^ _)", "[]": "_[_]",
	"=": "(_ = _)", "<=>": "(_ <=> _)", "<": "(_ < _)", "<=": "(_ <= _)", ">": "(_ > _)", ">=": "(_ >= _)",
	"isnull": "(_ IS NULL)", "isnotnull": "(_ IS NOT NULL)", "like": "_ LIKE _", "rlike": "RLIKE(_, _)",
	"if": "(IF(_, _, _))", "extract": "extract(_ FROM _)",
}

func (w *nameWriter) function(c *sql.Call) {
	if pieces := strings.Split(spellings[c.Name], "_"); len(pieces) > 1 && len(pieces) == len(c.Args)+1 {
		for i, arg := range c.Args {
			w.write(pieces[i], arg)
		}
		w.write(pieces[len(c.Args)])
		return
	}
	switch {
	case c.Name == expr.In && len(c.Args) > 1:
		w.write("(", c.Args[0], " IN (", c.Args[1:], "))")
	case c.Distinct:
		w.write(c.Name, "(DISTINCT ", c.Args, ")")
	case isCountStar(c):
		w.write("count(1)")
	default:
		w.write(c.Name, "(", c.Args, ")")
	}
	if c.Filter != nil {
		w.write(" FILTER (WHERE ", c.Filter, ")")
	}
	if c.Over != nil {
		w.over(c)
	}
}

func (w *nameWriter) over(c *sql.Call) {
	spec := w.selection.specification(c.Over)
	w.write(" OVER (")
	if spec.PartitionBy != nil {
		w.write("PARTITION BY ", spec.PartitionBy, " ")
	}
	separator := "ORDER BY "
	for _, item := range spec.OrderBy {
		w.write(separator, item.Expr, either(item.Descending, " DESC", " ASC"), either(item.NullsFirst, " NULLS FIRST", " NULLS LAST"))
		separator = ", "
	}
	frame := spec.Frame
	if frame == nil {
		frame = defaultFrame(spec, !isAggregate(c.Name) && c.Name != "nth_value")
	}
	w.write(either(spec.OrderBy != nil, " ", ""), either(frame.Range, "RANGE", "ROWS"), " BETWEEN ")
	w.bound(frame.Lower)
	w.write(" AND ")
	w.bound(frame.Upper)
	w.write(")")
}

func (w *nameWriter) bound(bound sql.Bound) {
	direction := either(bound.Kind == sql.Preceding, " PRECEDING", " FOLLOWING")
	switch {
	case bound.Kind == sql.CurrentRow:
		w.write("CURRENT ROW")
	case bound.Offset == nil:
		w.write("UNBOUNDED", direction)
	default:
		w.write(bound.Offset, direction)
	}
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
