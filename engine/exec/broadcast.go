package exec

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/exec/join"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/shuffle"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// broadcast is a broadcast stage's rows, and the tables and filters that have been built on them so far.
type broadcast struct {
	account *memory.Account
	rows    *vector.Batch

	mu     sync.Mutex
	byKeys []*keyed
}

// keyed is what has been built for one list of keys, in which a column's id is its position.
type keyed struct {
	keys []*expr.Expr

	mu     sync.Mutex
	table  *join.Table
	filter *hashtable.Filter
}

// Release implements plan.StageData.
func (d *broadcast) Release() {
	d.account.Close()
	d.rows, d.byKeys = nil, nil // a late reader must fail, not see another query's memory
}

// broadcastOf returns n's data if n is a broadcast stage, or else nil.
func broadcastOf(n *plan.Node) *broadcast {
	if stage, ok := plan.As[*plan.Stage](n); ok {
		data, _ := stage.Result.Data.(*broadcast)
		return data
	}
	return nil
}

// entry returns the place for what is built on keys. A stage that is reused calls its columns by other ids.
func (d *broadcast) entry(columns, keys []*expr.Expr) *keyed {
	keys = expr.Map(keys, func(key *expr.Expr) *expr.Expr {
		return key.Rewrite(func(e *expr.Expr) *expr.Expr {
			if e.Kind != expr.Column {
				return e
			}
			return expr.NewColumn(expr.ID(expr.Position(columns, e.ID)), e.Name, e.Type, e.Nullable)
		})
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, k := range d.byKeys {
		if expr.SameList(k.keys, keys) {
			return k
		}
	}
	d.byKeys = append(d.byKeys, &keyed{keys: keys})
	return d.byKeys[len(d.byKeys)-1]
}

func (d *broadcast) table(b *builder, columns, keys []*expr.Expr) (*join.Table, error) {
	k := d.entry(columns, keys)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.table == nil {
		table, err := join.NewTable(b.ctx, b.Env, d.account, d.rows, columns, keys, spareThreads{b})
		if err != nil {
			return nil, err
		}
		k.table = table
	}
	return k.table, nil
}

func (d *broadcast) filter(b *builder, columns, keys []*expr.Expr) (*hashtable.Filter, error) {
	k := d.entry(columns, keys)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.filter == nil {
		values, err := join.EvaluateKeys(b.ctx, b.Env, d.account, d.rows, columns, keys)
		if err != nil {
			return nil, err
		}
		filter, err := hashtable.NewFilter(b.ctx, d.account, values)
		if err != nil {
			return nil, err
		}
		k.filter = filter
	}
	return k.filter, nil
}

func (b *builder) runBroadcast(n *plan.Node, op *plan.Broadcast) (_ *plan.StageResult, err error) {
	account := b.queryAccount("BroadcastExchange")
	defer func() {
		if err != nil {
			account.Close()
		}
	}()
	data, err := b.gather(n.Child(), account)
	if err != nil {
		return nil, err
	}
	result := &plan.StageResult{Rows: int64(data.rows.Rows), DataSize: b.rowBytes(data.rows), Data: data}
	if len(op.Keys) > 0 {
		table, err := data.table(b, n.Output, op.Keys)
		if err != nil {
			return nil, err
		}
		if result.HasNullKey = op.NullAware && table.HasNullKey; result.HasNullKey {
			result.DataSize = 0 // Spark keeps only the fact
		} else if conf.SparkSizes.Get(b.Settings) {
			result.DataSize = table.SparkSize()
		}
	}
	return result, b.checkBroadcastSize(result.DataSize)
}

func (b *builder) rowBytes(rows *vector.Batch) int64 {
	if conf.SparkSizes.Get(b.Settings) {
		return shuffle.DataSize(rows)
	}
	return shuffle.PlainSize(rows)
}

func (b *builder) checkBroadcastSize(size int64) error {
	if most := conf.MaxBroadcastSize.Get(b.Settings); size >= most {
		return types.Errorf("BROADCAST_TOO_LARGE", "cannot broadcast a table of %s or more, the limit that %s sets",
			conf.FormatSize(float64(most)), conf.MaxBroadcastSize.Key)
	}
	return nil
}

// maxPieceRows bounds the pieces in which a task keeps its rows. They are never moved while it runs.
const maxPieceRows = 1 << 16

// gather runs a node and keeps all its rows, in order, as whole columns.
func (b *builder) gather(n *plan.Node, account *memory.Account) (*broadcast, error) {
	input, err := b.buildExactly(n, n.Output)
	if err != nil {
		return nil, err
	}
	columns, pieces := expr.Types(n.Output), make([][]*memory.Rows, input.partitions)
	var total atomic.Int64
	err = b.runTasks(input.partitions, func(t *task) error {
		var piece *memory.Rows
		room := 0
		return t.drain(input, t.index, func(batch *vector.Batch) error {
			if batch.Rows > room {
				piece, room = memory.NewRows(account, columns), max(batch.Rows, min(4*int(t.figures.RowsWritten), maxPieceRows))
				piece.Reserve(room)
				pieces[t.index] = append(pieces[t.index], piece)
			}
			room -= batch.Rows
			t.figures.RowsWritten += int64(batch.Rows)
			if total.Add(int64(batch.Rows)) > join.MaxRows {
				return types.Errorf("BROADCAST_TOO_LARGE", "cannot broadcast a table of more than %d rows", join.MaxRows)
			}
			return cmp.Or(piece.Append(batch), account.Admit(0))
		})
	})
	if err != nil {
		return nil, err
	}
	rows, err := b.concatenate(account, columns, slices.Concat(pieces...), int(total.Load()))
	return &broadcast{account: account, rows: rows}, err
}

// concatenate joins pieces a column at a time and frees each as it goes, so that the rows are never held twice.
func (b *builder) concatenate(account *memory.Account, columns []types.Type, pieces []*memory.Rows, rows int) (*vector.Batch, error) {
	if len(pieces) == 1 {
		return &pieces[0].Batch, nil
	}
	all := &vector.Batch{Columns: make([]*vector.Vector, len(columns)), Rows: rows}
	parts := 1
	if rows > maxPieceRows {
		parts = len(columns)
	}
	err := spareThreads{b}.Run(parts, func(part int) (err error) {
		for c := part; c < len(columns) && err == nil; c += parts {
			all.Columns[c], err = moveColumn(account, columns[c], pieces, c, rows)
		}
		return err
	})
	for _, piece := range pieces {
		piece.Release()
	}
	return all, err
}

func moveColumn(account *memory.Account, t types.Type, pieces []*memory.Rows, c, rows int) (*vector.Vector, error) {
	whole, bytes := memory.NewRows(account, []types.Type{t}), 0
	for _, piece := range pieces {
		bytes += len(piece.Columns[c].Bytes)
	}
	if err := account.Admit(int64(8*rows + bytes)); err != nil {
		return nil, err
	}
	whole.Reserve(rows)
	for _, piece := range pieces {
		part := piece.Columns[c]
		if err := whole.Append(&vector.Batch{Columns: []*vector.Vector{part}, Rows: piece.Rows}); err != nil {
			return nil, err
		}
		memory.Free(account, part.Slots)
		memory.Free(account, part.Bytes)
		part.Slots, part.Bytes = nil, nil
	}
	return whole.Columns[0], nil
}

// spareThreads spreads what Spark's driver does alone over the threads. Its parts are not among the stage's tasks.
type spareThreads struct{ *builder }

func (s spareThreads) Count() int { return s.Threads.Count() }

func (s spareThreads) Run(parts int, work func(part int) error) error {
	if parts == 1 {
		return work(0)
	}
	recorded := len(s.tasks)
	defer func() { s.tasks = s.tasks[:recorded] }()
	return s.runTasks(parts, func(t *task) error { return work(t.index) })
}

// streamedTaskRows is about how many rows of a broadcast one task reads when it is an ordinary input.
const streamedTaskRows = 1 << 17

func (b *builder) buildBroadcastRead(data *broadcast, columns []*expr.Expr, need expr.ColumnSet) *pipeline {
	rows := data.rows.Rows
	partitions := make([][]*vector.Batch, max(1, (rows+streamedTaskRows-1)/streamedTaskRows))
	for i := range partitions {
		partitions[i] = []*vector.Batch{data.rows.Slice(i*rows/len(partitions), (i+1)*rows/len(partitions))}
	}
	return b.heldRows(partitions, positionsIn(columns, need), need.Keep(columns))
}
