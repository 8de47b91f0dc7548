package join

import (
	"context"
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/exec/grace"
	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// MaxRows is the most rows that a table can have.
const MaxRows = math.MaxInt32

// Partition returns the whole join of two inputs that no other task shares. If the held one does not fit in memory,
// both go to disk in partitions, and the streamed rows still come in order. The accounts last at most as long as the task.
func (j *Join) Partition(ctx context.Context, newAccount func() *memory.Account, streamed, held vector.Reader) vector.Reader {
	return &partition{Join: j, ctx: ctx, newAccount: newAccount, streamed: streamed, held: held}
}

type partition struct {
	*Join
	ctx            context.Context
	newAccount     func() *memory.Account
	level          int
	streamed, held vector.Reader

	account *memory.Account
	// outputs are read one after another.
	outputs []vector.Reader
}

func (p *partition) Next() (*vector.Batch, error) {
	if p.account == nil {
		p.account = p.newAccount()
		if err := p.build(); err != nil {
			return nil, err
		}
	}
	for ; len(p.outputs) > 0; p.outputs = p.outputs[1:] {
		if b, err := p.outputs[0].Next(); b != nil || err != nil {
			return b, err
		}
	}
	return nil, nil
}

// Close leaves the outputs alone, since they hold nothing but the inputs and the account's memory.
func (p *partition) Close() {
	p.streamed.Close()
	p.held.Close()
	if p.account != nil {
		p.account.Close()
	}
}

func (p *partition) build() error {
	rows, keys := memory.NewRows(p.account, expr.Types(p.Held)), p.Op.Keys[p.Op.Build]
	for p.ctx.Err() == nil {
		b, err := p.held.Next()
		if err != nil {
			return err
		}
		if b == nil {
			break
		}
		if err := rows.Append(b); err != nil {
			return err
		}
		if rows.Rows > MaxRows {
			return types.Errorf("PARTITION_TOO_LARGE", "a %v cannot hold more than %d rows of one partition", p.Op.Method, MaxRows)
		}
		var index int64
		if len(keys) > 0 {
			index = hashtable.MaxIndexBytes(rows.Rows)
		}
		full := p.account.ShouldSpill(max(index, p.account.Held())) || rows.Rows > MaxRows/2
		if full && len(keys) > 0 && p.level <= grace.MaxLevel && rows.Rows >= grace.Fanout {
			return p.spill(rows)
		}
		if err := p.account.Admit(index); err != nil {
			return err
		}
	}
	table, err := NewTable(p.ctx, p.Env, p.account, &rows.Batch, p.Held, keys, nil)
	if err != nil {
		return err
	}
	marks := p.NewMarks(table)
	probe, err := p.Probe(p.ctx, table, marks, p.streamed)
	if p.outputs = append(p.outputs, probe); p.HasRemainder() {
		p.outputs = append(p.outputs, p.Remainder(table, marks))
	}
	return err
}

func (p *partition) spill(collected *memory.Rows) error {
	file, err := p.account.NewFile()
	if err != nil {
		return err
	}
	held, err := p.split(file, p.Held, p.Op.Keys[p.Op.Build], collected, p.held)
	if err != nil {
		return err
	}
	streamed, err := p.split(file, p.Streamed, p.Op.Keys[p.Op.Build.Other()], memory.NewRows(p.account, nil), p.streamed)
	if err != nil {
		return err
	}
	var total int64
	for _, run := range held.Runs {
		total += run.Rows()
	}
	numbered := p.numbered()
	output, err := grace.Interleave(file, expr.Types(p.Output), p.BatchRows, func(i int) (vector.Reader, error) {
		part := &partition{Join: numbered, ctx: p.ctx, newAccount: p.newAccount, level: p.level + 1}
		if part.streamed, part.held = streamed.Runs[i].Reader(), held.Runs[i].Reader(); held.Runs[i].Rows() == total {
			part.level = grace.MaxLevel + 1 // one key, which no hash will split
		}
		if p.HasRemainder() {
			return &remainderLast{Reader: part}, nil
		}
		return part, nil
	})
	p.outputs = append(p.outputs, output)
	return err
}

// split writes to partitions the rows collected so far, which it releases, and then the rest.
func (p *partition) split(file *memory.File, columns, keys []*expr.Expr, collected *memory.Rows, rest vector.Reader) (*grace.Splitter, error) {
	projector, err := expr.NewProjector(p.Env, keys, columns)
	if err != nil {
		return nil, err
	}
	splitter := grace.NewSplitter(file, expr.Types(columns), p.level)
	write := func(b *vector.Batch) error {
		evaluated, err := projector.Eval(b)
		if err != nil {
			return err
		}
		return splitter.Write(b, evaluated.Columns)
	}
	for from := 0; from < collected.Rows && p.ctx.Err() == nil; from += keyRows {
		if err := write(collected.Slice(from, min(from+keyRows, collected.Rows))); err != nil {
			return nil, err
		}
	}
	collected.Release()
	for p.ctx.Err() == nil {
		b, err := rest.Next()
		if b == nil || err != nil {
			return splitter, err
		}
		if err := write(b); err != nil {
			return nil, err
		}
	}
	return nil, p.ctx.Err()
}

// numbered returns the join for split inputs, which have one more column. It gives the streamed side's too,
// and after that the held side's if there is a remainder.
func (j *Join) numbered() *Join {
	var last expr.ID
	for _, column := range slices.Concat(j.Streamed, j.Held, j.Output) {
		last = max(last, column.ID)
	}
	with := func(columns []*expr.Expr, id expr.ID) []*expr.Expr {
		return append(slices.Clone(columns), expr.NewColumn(id, "", types.Of(types.BigInt), true))
	}
	output := with(j.Output, last+1)
	if j.HasRemainder() {
		output = with(output, last+2)
	}
	return &Join{j.Op, with(j.Streamed, last+1), with(j.Held, last+2), output, j.Env, j.BatchRows}
}

// remainderLast makes one number of a numbered join's two, so that the remainder comes last and in the held side's order,
// as it does in memory. The order counts in a shuffle's compressed size.
type remainderLast struct {
	vector.Reader
	numbers vector.Buffer
	out     vector.Batch
}

func (r *remainderLast) Next() (*vector.Batch, error) {
	b, err := r.Reader.Next()
	if b == nil || err != nil {
		return nil, err
	}
	const afterStreamed = 1 << 62
	width := len(b.Columns) - 2
	streamed, held, numbers := b.Columns[width], b.Columns[width+1], r.numbers.Reset(types.Of(types.BigInt), b.Rows)
	for row := range b.Rows {
		if numbers.Slots[row] = streamed.Slots[row]; streamed.IsNull(row) {
			numbers.Slots[row] = afterStreamed + held.Slots[row]
		}
	}
	r.out = vector.Batch{Columns: append(append(r.out.Columns[:0], b.Columns[:width]...), numbers), Rows: b.Rows}
	return &r.out, nil
}
