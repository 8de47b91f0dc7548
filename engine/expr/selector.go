package expr

import (
	"github.com/aqebench/aqebench/engine/vector"
)

// Selector finds the rows for which a condition is true. It serves one task at a time.
type Selector struct {
	program *program
	cond    *step
	out     []int32
}

// NewSelector returns a Selector of cond over batches whose columns are input.
func NewSelector(env Env, cond *Expr, input []*Expr) (*Selector, error) {
	s := &Selector{program: (&compilation{Env: env, input: input}).newProgram(), out: []int32{}}
	s.cond = s.program.operand(cond)
	return s, s.program.err
}

// Select returns those rows of sel, or of all b if sel is nil, for which the condition is true.
func (s *Selector) Select(b *vector.Batch, sel []int32) ([]int32, error) {
	if err := s.program.run(rows{b, sel}); err != nil {
		return nil, err
	}
	s.out = s.out[:0]
	for i, value := range s.cond.Slots {
		if row := int32(i); value != 0 && !s.cond.IsNull(i) {
			if sel != nil {
				row = sel[i]
			}
			s.out = append(s.out, row)
		}
	}
	return s.out, nil
}

type testMaker func(p *program, call *Expr) kernel

func testKernel(p *program, call *Expr, test testMaker) kernel { return test(p, call) }
