package analyze

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

var fileFormats = []string{"parquet", "csv", "json", "orc", "avro", "text", "xml", "delta"}

func (a *analyzer) table(t *sql.Table, c context) relation {
	name := strings.ToLower(strings.Join(t.Name, "."))
	if format := strings.ToLower(t.Name[0]); len(t.Name) == 2 && slices.Contains(fileFormats, format) {
		files, err := a.catalog.Files(format, t.Name[1])
		if err != nil {
			a.fail(t.Pos, err)
			return oneRow()
		}
		return newRelation(a.scan(files), "")
	}
	if common := c.ctes.find(name); common != nil {
		return newRelation(a.useCTE(common, c), name)
	}
	if slices.Contains(a.openViews, name) {
		a.failf(t.Pos, "RECURSIVE_VIEW", "The view `%s` would read itself.", name)
		return oneRow()
	}
	if table := a.catalog.Table(name); table != nil {
		return newRelation(a.scan(table), name)
	}
	if view := a.catalog.View(name); view != nil {
		return newRelation(a.useView(t.Pos, view), name)
	}
	a.failf(t.Pos, "TABLE_OR_VIEW_NOT_FOUND", "The table or view %s cannot be found.%s", quoted(t.Name...), suggest(name, a.catalog.Names()))
	return oneRow()
}

func (a *analyzer) scan(table plan.Table) *plan.Node {
	scan := &plan.Scan{Table: table}
	for i, field := range table.Schema() {
		scan.Columns = append(scan.Columns, a.newColumn(field.Name, field.Type, field.Nullable))
		scan.Fields = append(scan.Fields, i)
	}
	return plan.New(scan)
}

func (a *analyzer) tableFunction(f *sql.TableFunction, c context) relation {
	switch {
	case f.Call.Name == "range":
		return newRelation(a.rangeOf(f.Call), "")
	case isGenerator(f.Call):
		return a.lateralView(&sql.LateralView{Pos: f.Pos, Call: f.Call}, oneRow(), c)
	}
	a.failf(f.Pos, "UNRESOLVABLE_TABLE_VALUED_FUNCTION", "%s is not a supported table function; there are range, explode and posexplode.", quoted(f.Call.Name))
	return oneRow()
}

func (a *analyzer) rangeOf(call *sql.Call) *plan.Node {
	op := &plan.Range{Step: 1, Column: a.newColumn("id", types.Of(types.BigInt), false)}
	var tasks int64
	fields := []*int64{&op.Start, &op.End, &op.Step, &tasks}
	if len(call.Args) == 1 {
		fields = fields[1:]
	}
	if len(call.Args) == 0 || len(call.Args) > len(fields) {
		a.failf(call.Pos, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "Write range(end) or range(start, end[, step[, partitions]]).")
		return plan.New(op)
	}
	for i, arg := range call.Args {
		e := a.scope(oneRow(), context{}, "range").expr(arg)
		if !expr.Foldable(e) {
			e = a.failf(arg.Position(), "NON_FOLDABLE_ARGUMENT", "The arguments of range must be constants.")
		}
		value := a.evaluate(arg.Position(), a.cast(arg.Position(), e, op.Column.Type))
		if *fields[i] = value.Int; value.Null {
			a.failf(arg.Position(), "UNEXPECTED_INPUT_TYPE", "An argument of range cannot be NULL.")
		}
	}
	switch op.Slices = int(tasks); {
	case op.Step == 0:
		a.failf(call.Pos, "FAILED_FUNCTION_CALL", "The step of range cannot be 0.")
	case len(call.Args) == 4 && (tasks < 1 || tasks > conf.MaxPartitions):
		a.failf(call.Pos, "FAILED_FUNCTION_CALL", "range takes 1 to %d partitions, not %d.", conf.MaxPartitions, tasks)
	}
	return plan.New(op)
}

func (a *analyzer) values(v *sql.Values) relation {
	width := len(v.Rows[0])
	cells := make([][]*expr.Expr, width)
	s := a.scope(oneRow(), context{}, "VALUES")
	for _, row := range v.Rows {
		if len(row) != width {
			a.failf(row[0].Position(), "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "This row has %d values, and the first has %d.", len(row), width)
			return oneRow()
		}
		for i, cell := range row {
			e := s.expr(cell)
			if !expr.Foldable(e) {
				e = a.failf(cell.Position(), "INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "VALUES takes only constants.")
			}
			cells[i] = append(cells[i], e)
		}
	}
	op := &plan.Values{Rows: &vector.Batch{Rows: len(v.Rows)}}
	for i, column := range cells {
		t, ok := a.commonType(column)
		if !ok || expr.MixesStrings(column) {
			a.failf(v.Pos, "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE", "The values of column %d have no common type.", i+1)
			return oneRow()
		}
		data, nullable := vector.New(t), false
		for row, e := range column {
			pos := v.Rows[row][i].Position()
			e = a.cast(pos, e, t)
			data.AppendValue(a.evaluate(pos, e))
			nullable = nullable || e.Nullable
		}
		op.Columns, op.Rows.Columns = append(op.Columns, a.newColumn("col"+strconv.Itoa(i+1), t, nullable)), append(op.Rows.Columns, data)
	}
	return newRelation(plan.New(op), "")
}

func (a *analyzer) commonType(list []*expr.Expr) (types.Type, bool) {
	common, ok := list[0].Type, true
	for i := 1; i < len(list) && ok; i++ {
		common, ok = expr.CommonType(a.env, common, list[i].Type)
	}
	return common, ok
}
