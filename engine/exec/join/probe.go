package join

import (
	"context"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// probe joins one stream to a table.
type probe struct {
	*Join
	ctx      context.Context
	input    vector.Reader
	role     role
	table    *Table
	marks    Marks
	matches  *matches
	narrower *narrower
	keys     *expr.Projector
	output   *gatherer

	cond        *expr.Selector
	condInput   *gatherer
	condCanFail bool

	// batch is the streamed batch in hand, or nil between batches.
	batch   *vector.Batch
	matched []bool
	// settled is how many of the batch's first rows a preserving join has given in full.
	settled int32

	// The rows of the output that are ready, of which the first given have gone.
	streamed, held picks
	given          int

	streamedRows, heldRows []int32
	absent                 []bool
}

// Probe returns the rows that joining input to the table gives, apart from the remainder.
func (j *Join) Probe(ctx context.Context, t *Table, marks Marks, input vector.Reader) (vector.Reader, error) {
	side := j.Op.Build.Other()
	if side == plan.Right && (j.Op.NullAware || j.Op.Type == plan.LeftSingle) {
		return nil, types.Errorf("INTERNAL_ERROR", "this %v join cannot hold its left side", j.Op.Type)
	}
	p := &probe{Join: j, ctx: ctx, input: input, role: j.roleOf(side), table: t, marks: marks, matches: newMatches(t), output: j.newGatherer(j.Output)}
	var err error
	if p.keys, err = expr.NewProjector(j.Env, j.Op.Keys[side], j.Streamed); err != nil {
		return nil, err
	}
	if t.ranges != nil {
		if p.narrower, err = j.newNarrower(t.ranges); err != nil {
			return nil, err
		}
	}
	if cond := j.Op.Cond; cond != nil {
		columns := expr.Used(cond).Keep(slices.Concat(j.Streamed, j.Held))
		p.condInput, p.condCanFail = j.newGatherer(columns), expr.CanFail(cond)
		p.cond, err = expr.NewSelector(j.Env, cond, columns)
	}
	return p, err
}

func (p *probe) Close() { p.input.Close() }

// hopeless reports whether no streamed row can have any effect.
func (p *probe) hopeless() bool {
	if p.Op.NullAware {
		return p.table.HasNullKey
	}
	return p.table.rows.Rows == 0 && (p.role == paired || p.role == ifMatched || p.role == consulted)
}

func (p *probe) Next() (*vector.Batch, error) {
	for p.given == len(p.streamed.rows) {
		if err := p.ctx.Err(); err != nil || p.hopeless() {
			return nil, err
		}
		p.given, p.streamed, p.held = 0, picks{}, picks{}
		var err error
		if p.batch == nil {
			if p.batch, err = p.input.Next(); p.batch == nil || err != nil {
				return nil, err
			}
			err = p.start()
		} else {
			err = p.advance()
		}
		if err != nil {
			return nil, err
		}
	}
	return p.give(), nil
}

func (p *probe) give() *vector.Batch {
	from, to := p.given, len(p.streamed.rows)
	if !p.streamed.whole {
		to = min(to, from+p.BatchRows)
	}
	p.given = to
	streamed, held := p.streamed, p.held
	if streamed.rows = streamed.rows[from:to]; held.rows != nil {
		held.rows = held.rows[from:to]
	}
	if held.absent != nil {
		held.absent = held.absent[from:to]
	}
	return p.output.gather(to-from, streamed, held, p.matched)
}

// start looks up a new batch. A join that gives no pairs finishes it at once.
func (p *probe) start() error {
	keys, err := p.keys.Eval(p.batch)
	if err != nil {
		return err
	}
	if p.role != paired && p.role != consulted {
		p.matched, p.settled = vector.Resize(p.matched, p.batch.Rows), 0
		clear(p.matched)
	}
	if p.role == ifMatched || p.role == ifUnmatched || p.role == flagged {
		return p.decide(keys.Columns)
	}
	if p.find(keys.Columns); p.role == consulted && p.cond == nil {
		p.matches.dropMarked(p.marks)
	}
	return p.advance()
}

func (p *probe) find(keys []*vector.Vector) {
	if p.matches.find(keys, p.batch.Rows); p.narrower != nil {
		p.narrower.narrow(p.batch, p.matches)
	}
}

// advance works on the batch's next pairs.
func (p *probe) advance() error {
	streamed, held := p.matches.next(p.BatchRows)
	if p.role == consulted && p.cond != nil {
		streamed, held = p.unmarked(streamed, held)
	}
	streamed, held, err := p.meeting(streamed, held)
	if err != nil {
		return err
	}
	if p.marks != nil {
		p.marks.set(held)
	}
	switch p.role {
	case paired:
		p.ready(streamed, held, nil)
	case preserved:
		err = p.preserve(streamed, held)
	case consulted:
		if p.cond == nil && len(held) == p.BatchRows {
			p.matches.dropMarked(p.marks)
		}
	}
	if len(p.matches.rows) == 0 {
		p.batch = nil
	}
	return err
}

func (p *probe) ready(streamed, held []int32, absent []bool) {
	p.streamed = picks{from: p.batch, rows: streamed, whole: p.isWhole(streamed)}
	p.held = picks{from: p.table.rows, rows: held, absent: absent}
}

// isWhole reports whether rows, which never fall, are each row of the batch once.
func (p *probe) isWhole(rows []int32) bool {
	if len(rows) != p.batch.Rows || p.matches.unique {
		return len(rows) == p.batch.Rows
	}
	for i, row := range rows {
		if row != int32(i) {
			return false
		}
	}
	return true
}

func (p *probe) unmarked(streamed, held []int32) (_, _ []int32) {
	count := 0
	for i, row := range held {
		streamed[count], held[count] = streamed[i], row
		count += 1 - simd.Count(p.marks.has(row))
	}
	return streamed[:count], held[:count]
}

// meeting narrows pairs, in place, to those that meet the condition.
func (p *probe) meeting(streamed, held []int32) (_, _ []int32, _ error) {
	if p.cond == nil || len(streamed) == 0 {
		return streamed, held, nil
	}
	b := p.condInput.gather(len(streamed), picks{from: p.batch, rows: streamed, whole: p.isWhole(streamed)}, picks{from: p.table.rows, rows: held}, nil)
	kept, err := p.cond.Select(b, nil)
	if err != nil {
		return nil, nil, err
	}
	vector.Gather(streamed, streamed, kept)
	vector.Gather(held, held, kept)
	return streamed[:len(kept)], held[:len(kept)], nil
}

// preserve readies pairs, and between them the streamed rows that are now known to have none.
func (p *probe) preserve(streamed, held []int32) error {
	if p.matches.unique {
		p.preserveUnique(streamed, held)
		return nil
	}
	end := int32(p.batch.Rows)
	if len(p.matches.rows) > 0 {
		end = p.matches.rows[0]
	}
	most := len(streamed) + int(end-p.settled)
	rows, others, absent := vector.Resize(p.streamedRows, most)[:0], vector.Resize(p.heldRows, most)[:0], vector.Resize(p.absent, most)[:0]
	settle := func(upTo int32) {
		for ; p.settled < upTo; p.settled++ {
			if !p.matched[p.settled] {
				rows, others, absent = append(rows, p.settled), append(others, 0), append(absent, true)
			}
		}
	}
	for i, row := range streamed {
		if p.Op.Type == plan.LeftSingle && p.matched[row] {
			return types.Errorf("SCALAR_SUBQUERY_TOO_MANY_ROWS", "a subquery used as an expression returned more than one row")
		}
		settle(row)
		p.matched[row] = true
		rows, others, absent = append(rows, row), append(others, held[i]), append(absent, false)
	}
	settle(end)
	if p.streamedRows, p.heldRows, p.absent = rows, others, absent; len(rows) == len(streamed) {
		absent = nil
	}
	p.ready(rows, others, absent)
	return nil
}

func (p *probe) preserveUnique(streamed, held []int32) {
	rows := p.batch.Rows
	if len(streamed) == rows {
		p.ready(streamed, held, nil)
		return
	}
	p.streamedRows, p.heldRows, p.absent = ascending(p.streamedRows, 0, rows), vector.Resize(p.heldRows, rows), vector.Resize(p.absent, rows)
	clear(p.heldRows)
	vector.Fill(p.absent, true)
	for i, row := range streamed {
		p.heldRows[row], p.absent[row] = held[i], false
	}
	p.ready(p.streamedRows, p.heldRows, p.absent)
}

// decide finishes a batch for a join that only asks whether each row has a match.
func (p *probe) decide(keys []*vector.Vector) error {
	var rows []int32
	if p.cond == nil {
		rows = p.matches.members(keys, p.batch.Rows)
	} else if err := p.findFirstMatches(keys); err != nil {
		return err
	}
	if p.role != ifMatched || p.cond != nil {
		if p.Op.NullAware && p.table.rows.Rows > 0 {
			copy(p.matched, keys[0].Nulls)
		}
		for _, row := range rows {
			p.matched[row] = true
		}
		p.streamedRows = choose(p.streamedRows, p.role, p.matched, 0)
		rows = p.streamedRows
	}
	p.streamed, p.batch = picks{from: p.batch, rows: rows, whole: len(rows) == p.batch.Rows}, nil
	return nil
}

// findFirstMatches tries a few pairs of every undecided row in each round, so that a row stops soon after its first match.
func (p *probe) findFirstMatches(keys []*vector.Vector) error {
	m := p.matches
	for p.find(keys); len(m.rows) > 0 && p.ctx.Err() == nil; m.dropSettled(p.matched) {
		quota := max(1, p.BatchRows/len(m.rows))
		if p.condCanFail {
			quota = 1 // a pair after the first match must not fail the query
		}
		streamed, _, err := p.meeting(m.nextOfEach(quota))
		if err != nil {
			return err
		}
		for _, row := range streamed {
			p.matched[row] = true
		}
	}
	return p.ctx.Err()
}

// choose returns, in the memory of rows, the rows that a role gives once, counting from first.
func choose(rows []int32, r role, matched []bool, first int) []int32 {
	if r == flagged {
		return ascending(rows, first, first+len(matched))
	}
	rows = vector.Resize(rows, len(matched))
	count, inverse := 0, simd.Count(r != ifMatched)
	for i, flag := range matched {
		rows[count] = int32(first + i)
		count += simd.Count(flag) ^ inverse
	}
	return rows[:count]
}

// Remainder returns the rows of the table that j gives, once every stream has been probed to its end with these marks.
func (j *Join) Remainder(t *Table, marks Marks) vector.Reader {
	return &remainder{Join: j, table: t, marks: marks, output: j.newGatherer(j.Output)}
}

type remainder struct {
	*Join
	table   *Table
	marks   Marks
	output  *gatherer
	at      int
	matched []bool
	rows    []int32
}

func (r *remainder) Next() (*vector.Batch, error) {
	for all := r.table.rows; r.at < all.Rows; {
		r.matched = vector.Resize(r.matched, min(r.BatchRows, all.Rows-r.at))
		for i := range r.matched {
			r.matched[i] = r.marks.has(int32(r.at + i))
		}
		r.rows = choose(r.rows, r.roleOf(r.Op.Build), r.matched, r.at)
		if r.at += len(r.matched); len(r.rows) > 0 {
			return r.output.gather(len(r.rows), picks{}, picks{from: all, rows: r.rows}, r.matched), nil
		}
	}
	return nil, nil
}

func (r *remainder) Close() {}
