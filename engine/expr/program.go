package expr

import (
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// rows is the part of a batch that is being evaluated.
type rows struct {
	batch *vector.Batch
	sel   []int32 // in ascending order; nil is all
}

func (in rows) count() int {
	if in.sel == nil {
		return in.batch.Rows
	}
	return len(in.sel)
}

// kernel computes a call for at least one row. Its result has a slot for each of those rows and lasts until the next call.
type kernel func(in rows) (*vector.Vector, error)

// kernelMaker prepares the kernel of a call for one task. It asks the program for the operands that it will read.
type kernelMaker func(p *program, call *Expr) kernel

// step is one expression of a program. Its vector is filled before any later step runs.
type step struct {
	*vector.Vector
	expr *Expr
	run  kernel
}

// compilation is what the programs and filters of one Projector or Selector share.
type compilation struct {
	Env
	input []*Expr
	// rowByRow is set for the calls that a tabulation itself makes.
	rowByRow bool
	err      error
}

func (c *compilation) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *compilation) position(column *Expr) int {
	at := Position(c.input, column.ID)
	if at < 0 {
		c.fail(types.Errorf("INTERNAL_ERROR", "column %v is not among %v", column, c.input))
	}
	return at
}

// program evaluates some expressions over the same rows, each distinct subexpression once.
// A branch that only some of the rows reach is a program of its own.
type program struct {
	*compilation
	steps []*step
	known map[uint64]*step
}

func (c *compilation) newProgram() *program { return &program{compilation: c} }

// operand adds the steps that compute e and returns the last.
// Even random calls are shared: those that are the same have one seed, and here they see the same rows.
func (p *program) operand(e *Expr) *step {
	e = e.Unaliased()
	key := digest(e, digestDepth)
	if s := p.known[key]; s != nil && s.expr.Same(e) {
		return s
	}
	s := &step{expr: e, run: p.kernelOf(e)}
	if p.known == nil {
		p.known = map[uint64]*step{}
	}
	p.steps, p.known[key] = append(p.steps, s), s
	return s
}

func (p *program) operands(list []*Expr) []*step {
	steps := make([]*step, len(list))
	for i, e := range list {
		steps[i] = p.operand(e)
	}
	return steps
}

func (p *program) kernelOf(e *Expr) kernel {
	if t := p.testOf(e); t != nil {
		return t.kernel()
	}
	if column := tabulatedColumn(e); column != nil && !p.rowByRow {
		return p.tabulated(e, column)
	}
	switch f := entryOf(e); {
	case e.Kind == Column:
		return columnKernel(p.position(e))
	case e.Kind == Literal:
		return literalKernel(e)
	case f != nil && f.kernel != nil:
		return f.kernel(p, e)
	}
	p.fail(types.Errorf("INTERNAL_ERROR", "%v cannot be evaluated row by row", e))
	return nil
}

func (p *program) run(in rows) (err error) {
	for _, s := range p.steps {
		if s.Vector, err = s.run(in); err != nil {
			return err
		}
	}
	return nil
}

func columnKernel(position int) kernel {
	var buffer vector.Buffer
	return func(in rows) (*vector.Vector, error) {
		if in.sel == nil {
			return in.batch.Columns[position], nil
		}
		return buffer.Take(in.batch.Columns[position], in.sel), nil
	}
}

// literalKernel fills its column once, so a constant costs nothing for each batch.
func literalKernel(e *Expr) kernel {
	var filled *vector.Vector
	var view vector.Vector
	return func(in rows) (*vector.Vector, error) {
		if filled == nil {
			filled = vector.Constant(e.Type, e.Value, in.count())
		} else if filled.Len() < in.count() {
			filled = vector.Constant(e.Type, e.Value, max(in.count(), 2*filled.Len()))
		}
		view = filled.Slice(0, in.count())
		return &view, nil
	}
}

// Projector computes a list of expressions for each batch. It serves one task at a time.
type Projector struct {
	program *program
	results []*step
	out     vector.Batch
}

// NewProjector returns a Projector of list over batches whose columns are input.
func NewProjector(env Env, list, input []*Expr) (*Projector, error) {
	p := &Projector{program: (&compilation{Env: env, input: input}).newProgram()}
	p.results = p.program.operands(list)
	p.out.Columns = make([]*vector.Vector, len(list))
	return p, p.program.err
}

// Eval returns a column for each expression. The result may share memory with b, and is valid until the next call.
func (p *Projector) Eval(b *vector.Batch) (*vector.Batch, error) {
	p.out.Rows = b.Rows
	if b.Rows == 0 {
		for i, s := range p.results {
			p.out.Columns[i] = vector.New(s.expr.Type)
		}
		return &p.out, nil
	}
	if err := p.program.run(rows{batch: b}); err != nil {
		return nil, err
	}
	for i, s := range p.results {
		p.out.Columns[i] = s.Vector
	}
	return &p.out, nil
}

// Evaluate returns the value of an expression that reads no column.
func Evaluate(env Env, e *Expr) (types.Value, error) {
	if e.Kind == Literal {
		return e.Value, nil
	}
	p := (&compilation{Env: env}).newProgram()
	result := p.operand(e)
	if p.err != nil {
		return types.Value{}, p.err
	}
	if err := p.run(rows{batch: &vector.Batch{Rows: 1}}); err != nil {
		return types.Value{}, err
	}
	return result.Value(0), nil
}
