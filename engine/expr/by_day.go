package expr

import (
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// A column of dates has few values for its rows, so a function of one is best computed once for each day and looked up.

// mostDays bounds a table of results to some 180 years.
const mostDays = 1 << 16

// onlyDate returns the date column that is all that a call depends on, if the call is dearer than a look-up.
func onlyDate(e *Expr) (column *Expr) {
	if e.Kind != Call || e.Type.Kind == types.Boolean || e.Type.Kind == types.Array {
		return nil
	}
	dear := false
	if e.Any(func(part *Expr) bool {
		if part.Kind == Column && column == nil && part.Type.Kind == types.Date {
			column = part
		}
		dear = dear || part.Kind == Call && (!slices.Contains(cheapOnDates, part.Name) || part.Name == Cast && part.Args[0].Type.Kind == types.Date)
		return part.Kind != Call && part.Kind != Literal && (part.Kind != Column || column == nil || part.ID != column.ID)
	}) || !dear || !Deterministic(e) {
		return nil
	}
	return column
}

var cheapOnDates = []string{"year", "date_add", "date_sub", "datediff", "+", "-", "*", Cast}

// dayTable holds a call's results for the days from first on.
type dayTable struct {
	first   int64
	results *vector.Vector
	// unaided counts the rows computed one by one, which a new table has to outweigh.
	unaided int
	// failed is set once the call has failed for some day, which perhaps no row has.
	failed bool
}

func (t *dayTable) covers(least, most int64) bool {
	return t.results != nil && least >= t.first && most < t.first+int64(t.results.Len())
}

// widen makes a table for the old days and the given ones, and half as many again, if that pays.
func (t *dayTable) widen(env Env, call, column *Expr, least, most int64) {
	if t.results != nil {
		least, most = min(least, t.first), max(most, t.first+int64(t.results.Len())-1)
	}
	slack := (most - least) / 4
	least, most = least-slack, most+slack
	if count := most - least + 1; t.failed || count > mostDays || count > int64(t.unaided) || least != int64(int32(least)) || most != int64(int32(most)) {
		return
	}
	days := &vector.Vector{Type: column.Type}
	for day := least; day <= most; day++ {
		days.Slots = append(days.Slots, day)
	}
	own := &compilation{Env: env, input: []*Expr{column}, withinDate: true}
	results, err := own.branch(call)(rows{batch: &vector.Batch{Columns: []*vector.Vector{days}, Rows: days.Len()}})
	if t.failed = err != nil; !t.failed {
		t.first, t.results, t.unaided = least, results, 0
	}
}

func byDayKernel(p *program, call, column *Expr) kernel {
	dates := p.operand(column)
	p.withinDate = true
	rowByRow := p.branch(call)
	p.withinDate = false
	var table dayTable
	var buffer vector.Buffer
	var places []int32
	return func(in rows) (*vector.Vector, error) {
		if dates.Nulls != nil {
			return rowByRow(in)
		}
		least, most := simd.Extremes(dates.Slots)
		if !table.covers(least, most) {
			table.unaided += in.count()
			if table.widen(p.Env, call, column, least, most); !table.covers(least, most) {
				return rowByRow(in)
			}
		}
		places = vector.Resize(places, in.count())
		for i, day := range dates.Slots {
			places[i] = int32(day - table.first)
		}
		out := buffer.Take(table.results, places)
		if out.Type.IsBytes() && out.Nulls == nil {
			out.Dict, out.Codes = table.results, places
		}
		return out, nil
	}
}
