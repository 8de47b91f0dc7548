// Package mergejoin joins two inputs that are sorted on their keys.
//
// One side is streamed a batch at a time; the other is held a block of whole key groups at a time. Each streamed row gets
// the range of the block that has its key, the ranges become pairs of row numbers, and only then are columns gathered.
// Rows come out in the streamed side's order, as Spark's do.
package mergejoin

import (
	"context"
	"sort"

	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Input is one side of a join.
type Input struct {
	Reader  vector.Reader
	Columns []*expr.Expr
	// Keys order the rows, ascending with NULLs first.
	Keys sorting.Keys
}

// Options describes a join.
type Options struct {
	Type plan.JoinType
	// Cond is what a pair must meet beside the keys, or nil.
	Cond *expr.Expr
	// Output holds columns of either input, and perhaps the flag of an existence join.
	Output    []*expr.Expr
	Env       expr.Env
	BatchRows int
}

// none stands for the missing side of an outer row.
const none = -1

type join struct {
	Options
	ctx      context.Context
	streamed Input
	heldKeys sorting.Keys
	held     *sorting.Groups
	started  bool
	cond     *expr.Selector
	condRows *gatherer
	outRows  *gatherer

	// Rows [row, end) of batch have ranges [starts[i], ends[i]) of the block that are yet to be paired, the first from at on.
	batch        *vector.Batch
	streamEnded  bool
	row, end     int
	starts, ends []int32
	at           int32
	// hit says that the row being paired has met a match.
	hit bool
	// room is how many pairs are tested at a time.
	room int32
	// floor is a row of the block before which no later streamed row's range starts.
	floor int32

	// For a full outer join: which rows of the block have matched, and how many have had their turn to come out alone.
	matched []bool
	retired int32

	// The pairs are row numbers in batch and page.
	page            *vector.Batch
	candidates, out pairs
	emitted         int
}

type pairs struct{ streamed, held []int32 }

func (p *pairs) add(streamed, held int32) {
	p.streamed, p.held = append(p.streamed, streamed), append(p.held, held)
}

func (p *pairs) truncate(n int) { p.streamed, p.held = p.streamed[:n], p.held[:n] }

// NewReader returns the join of left and right. Closing it closes them and the account.
func NewReader(ctx context.Context, left, right Input, options Options, account *memory.Account) (vector.Reader, error) {
	if options.Type == plan.RightOuter {
		left, right, options.Type = right, left, plan.LeftOuter
	}
	j := &join{
		Options: options, ctx: ctx, streamed: left, heldKeys: right.Keys, batch: vector.NewBatch(expr.Types(left.Columns)),
		held:    sorting.NewGroups(right.Reader, right.Keys, expr.Types(right.Columns), account),
		outRows: newGatherer(options.Output, left.Columns, right.Columns), room: int32(options.BatchRows),
	}
	if options.Cond == nil {
		return j, nil
	}
	used := expr.Used(options.Cond)
	columns := append(used.Keep(left.Columns), used.Keep(right.Columns)...)
	j.condRows = newGatherer(columns, left.Columns, right.Columns)
	var err error
	j.cond, err = expr.NewSelector(options.Env, options.Cond, columns)
	return j, err
}

func (j *join) Next() (*vector.Batch, error) {
	for j.emitted == len(j.out.streamed) {
		j.emitted = 0
		j.out.truncate(0)
		if more, err := j.step(); !more || err != nil {
			return nil, err
		}
	}
	from, to := j.emitted, min(j.emitted+j.BatchRows, len(j.out.streamed))
	j.emitted = to
	rows := pairs{j.out.streamed[from:to], j.out.held[from:to]}
	return j.outRows.gather(j.batch, j.page, rows, j.Type == plan.FullOuter, !j.Type.InnerLike()), nil
}

func (j *join) Close() {
	j.streamed.Reader.Close()
	j.held.Close()
}

// step does one piece of work, which may leave rows in j.out, and reports whether there was any.
func (j *join) step() (bool, error) {
	switch {
	case j.ctx.Err() != nil:
		return false, j.ctx.Err()
	case j.row < j.end:
		return true, j.pair()
	case j.row == j.batch.Rows && !j.streamEnded:
		return true, j.nextBatch()
	case j.streamEnded && j.Type != plan.FullOuter:
		return false, nil
	case !j.started:
		return true, j.nextBlock()
	case j.held.Len() == 0 && (j.streamEnded || j.Type.InnerLike() || j.Type == plan.LeftSemi):
		return false, nil
	}
	if j.end = j.rowsWithinBlock(); j.end > j.row {
		j.match()
		return true, nil
	}
	if j.Type == plan.FullOuter && int(j.retired) < j.held.Len() {
		return true, j.retirePage()
	}
	return true, j.nextBlock()
}

func (j *join) nextBatch() error {
	batch, err := j.streamed.Reader.Next()
	if j.streamEnded = batch == nil; j.streamEnded {
		batch = vector.NewBatch(expr.Types(j.streamed.Columns))
	}
	j.batch, j.row, j.end = batch, 0, 0
	j.starts, j.ends = vector.Resize(j.starts, batch.Rows), vector.Resize(j.ends, batch.Rows)
	return err
}

func (j *join) nextBlock() error {
	err := j.held.Advance()
	j.started, j.floor, j.retired = true, 0, 0
	if j.Type == plan.FullOuter {
		j.matched = vector.Resize(j.matched, j.held.Len())
		clear(j.matched)
	}
	return err
}

// rowsWithinBlock returns the end of the streamed rows that no later block can match.
func (j *join) rowsWithinBlock() int {
	head := j.held.Head()
	if head.Rows == 0 {
		return j.batch.Rows
	}
	return j.row + sort.Search(j.batch.Rows-j.row, func(i int) bool {
		for k, key := range j.streamed.Keys {
			if order := key.Compare(j.batch.Columns[key.Column], j.row+i, head.Columns[j.heldKeys[k].Column], head.Rows-1); order != 0 {
				return order > 0
			}
		}
		return false
	})
}

// asksExistence reports whether a streamed row's first match settles it.
func (j *join) asksExistence() bool {
	return j.Type == plan.LeftSemi || j.Type == plan.LeftAnti || j.Type == plan.Existence
}

// pair turns the next ranges into at most a batch of pairs, tests them, and leaves in j.out what the join type makes of them.
func (j *join) pair() error {
	if j.hit && j.asksExistence() {
		j.at = j.ends[j.row]
	}
	page, base, err := j.held.Page(int(j.at))
	if err != nil {
		return err
	}
	first, at := j.row, j.at
	j.page = page
	j.fillCandidates(int32(base), int32(base+page.Rows))
	if c := &j.candidates; j.cond != nil && len(c.held) > 0 {
		passed, err := j.cond.Select(j.condRows.gather(j.batch, page, *c, false, false), nil)
		if err != nil && j.asksExistence() && j.room > 1 { // a pair after a row's first match must not fail the query
			j.row, j.at, j.room = first, at, 1
			return nil
		}
		if err != nil {
			return err
		}
		vector.Gather(c.streamed, c.streamed, passed)
		vector.Gather(c.held, c.held, passed)
		c.truncate(len(passed))
	}
	switch {
	case j.Type.InnerLike():
		j.out, j.candidates = j.candidates, j.out
	case j.asksExistence():
		j.settleExistence(first)
	default:
		return j.settleOuter(first, int32(base))
	}
	return nil
}

// fillCandidates pairs rows with the block's rows [base, limit), which are the page.
func (j *join) fillCandidates(base, limit int32) {
	room := j.room
	streamed, held := vector.Resize(j.candidates.streamed, int(room)+1), vector.Resize(j.candidates.held, int(room)+1)
	starts, ends := j.starts[:j.end], j.ends[:j.end]
	if base > 0 { // the next row would start on an earlier page
		starts = starts[:j.row+1]
	}
	row, at, n := j.row, j.at, int32(0)
	for ; row < len(starts); row, at = row+1, 0 {
		from, to := max(starts[row], at), ends[row]
		stop := min(to, limit, from+room-n)
		// The first pair is written even if there is none, which spares most rows a branch.
		streamed[n], held[n] = int32(row), from-base
		for i := int32(1); i < stop-from; i++ {
			streamed[n+i], held[n+i] = int32(row), from+i-base
		}
		if n += stop - from; stop < to {
			at = stop
			break
		}
	}
	j.row, j.at, j.candidates = row, at, pairs{streamed[:n], held[:n]}
}

// settleExistence gives each finished row from first on its verdict.
func (j *join) settleExistence(first int) {
	verdicts := vector.Resize(j.out.held, j.row-first+1)
	vector.Fill(verdicts, none)
	if j.hit {
		verdicts[0] = 0
	}
	for _, row := range j.candidates.streamed {
		verdicts[int(row)-first] = 0
	}
	j.hit, verdicts = verdicts[j.row-first] != none, verdicts[:j.row-first]
	rows, n := vector.Resize(j.out.streamed, len(verdicts)), int32(0)
	// A verdict is 0 or -1, so arithmetic can say whether to keep its row.
	ifMatched, change := int32(1), int32(0)
	switch j.Type {
	case plan.LeftSemi:
		change = 1
	case plan.LeftAnti:
		ifMatched, change = 0, -1
	}
	for i, verdict := range verdicts {
		rows[n] = int32(first + i)
		n += ifMatched + verdict*change
	}
	j.out = pairs{rows[:n], verdicts[:n]}
}

// settleOuter puts the rows that found no match among the pairs, in key order.
func (j *join) settleOuter(first int, base int32) error {
	c, next := j.candidates, 0
	for row := int32(first); int(row) <= j.row && int(row) < j.end; row++ {
		if j.Type == plan.FullOuter {
			j.retire(j.starts[row], base)
		}
		for ; next < len(c.streamed) && c.streamed[next] == row; next++ {
			if j.hit && j.Type == plan.LeftSingle {
				return types.Errorf("SCALAR_SUBQUERY_TOO_MANY_ROWS", "a subquery used as an expression gave more than one row")
			}
			if j.Type == plan.FullOuter {
				j.matched[base+c.held[next]] = true
			}
			j.out.add(row, c.held[next])
			j.hit = true
		}
		if int(row) < j.row {
			if !j.hit {
				j.out.add(row, none)
			}
			j.hit = false
		}
	}
	return nil
}

// retire gives the unmatched rows of the block before end, which no streamed row can match any more.
func (j *join) retire(end, base int32) {
	for ; j.retired < end; j.retired++ {
		if !j.matched[j.retired] {
			j.out.add(none, j.retired-base)
		}
	}
}

func (j *join) retirePage() error {
	page, base, err := j.held.Page(int(j.retired))
	if err == nil {
		j.page = page
		j.retire(int32(base+page.Rows), int32(base))
	}
	return err
}
