package planner

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
)

// rowWindow is a LIMIT, an OFFSET, or the two together: the first n rows of input, less the first offset.
type rowWindow struct {
	n, offset int64
	input     *plan.Node
	// local is the LocalLimit to keep under a GlobalLimit, or input if there is none.
	// It is nil for a LIMIT with an OFFSET, whose local limit belongs to the one logical node, so that a re-plan keeps the two together.
	local *plan.Node
}

func windowOf(node *plan.Node) rowWindow {
	op := node.Op.(*plan.GlobalLimit)
	w := rowWindow{op.N, op.Offset, node.Child(), node.Child()}
	if op.N == plan.NoLimit {
		if below, ok := plan.As[*plan.GlobalLimit](w.input); ok && below.N != plan.NoLimit {
			w = windowOf(w.input)
			w.offset += op.Offset
		}
		return w
	}
	if skip, ok := plan.As[*plan.GlobalLimit](w.input); ok && skip.N == plan.NoLimit && isLocalLimit(w.input.Child(), op.N+skip.Offset) {
		return rowWindow{op.N + skip.Offset, skip.Offset, w.input.Child().Child(), nil}
	}
	if isLocalLimit(w.input, w.n) {
		w.input = w.input.Child()
	}
	return w
}

func isLocalLimit(n *plan.Node, count int64) bool {
	local, ok := plan.As[*plan.LocalLimit](n)
	return ok && local.N == count
}

// rootLimit plans a limit at the top of a query, where no exchange is needed. It returns nil for any other node.
func (p *Planner) rootLimit(root *plan.Node) *plan.Node {
	if !plan.Is[*plan.GlobalLimit](root) {
		return nil
	}
	w := windowOf(root)
	if top := p.topK(w); top != nil {
		return top
	}
	if w.n != plan.NoLimit && w.input == w.local {
		return nil // the LocalLimit is inside a stage already
	}
	return plan.New(&plan.CollectLimit{N: w.n, Offset: w.offset}, p.plan(w.input))
}

func (p *Planner) limit(node *plan.Node) *plan.Node {
	w := windowOf(node)
	if top := p.topK(w); top != nil {
		return top
	}
	global := &plan.GlobalLimit{N: w.n, Offset: w.offset}
	if w.local == nil {
		return plan.New(global, plan.New(&plan.LocalLimit{N: w.n}, p.plan(w.input)).LinkedTo(node))
	}
	return plan.New(global, p.plan(w.local))
}

func (p *Planner) topK(w rowWindow) *plan.Node {
	if w.n == plan.NoLimit || w.input == w.local || w.n >= int64(conf.TopKThreshold.Get(p.settings)) {
		return nil
	}
	sorted, list := w.input, w.input.Output
	if project, ok := plan.As[*plan.Project](sorted); ok {
		sorted, list = sorted.Child(), project.List
	}
	sort, ok := plan.As[*plan.Sort](sorted)
	if !ok || !sort.Global {
		return nil
	}
	return plan.New(&plan.TopK{N: w.n, Offset: w.offset, Order: sort.Order, List: list}, p.plan(sorted.Child()))
}
