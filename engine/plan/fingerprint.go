package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
)

// Fingerprint is equal for plans that do the same work in the same way, whatever their columns are called.
type Fingerprint [16]byte

// Fingerprint returns the digest of what Spark calls the plan's canonical form.
func (n *Node) Fingerprint() Fingerprint {
	if known := n.fingerprint.Load(); known != nil {
		return *known
	}
	if stage, ok := As[*Stage](n); ok {
		return stage.Original
	}
	form := []byte(canonical(n))
	for _, child := range n.Children {
		below := child.Fingerprint()
		form = append(form, below[:]...)
	}
	digest := sha256.Sum256(form)
	fingerprint := Fingerprint(digest[:])
	n.fingerprint.Store(&fingerprint)
	return fingerprint
}

// canonical writes a node with its columns named by position, and with all that its line leaves out.
func canonical(n *Node) string {
	var inputs []*expr.Expr
	for _, child := range n.Children {
		inputs = append(inputs, child.Output...)
	}
	c := &canonicalizer{inputs: inputs}
	d := describer{special: c.text}
	switch op := n.Op.(type) {
	case *Scan:
		c.inputs = op.Columns
		return fmt.Sprintf("Scan %p %v %s", op.Table, op.Fields, d.list(op.PartitionFilters))
	case *Values:
		return canonicalValues(op)
	case *ShuffleRead:
		return fmt.Sprint("Read", op.Tasks)
	case *StageLeaf:
		return fmt.Sprint("Leaf", op.Physical.Fingerprint())
	case *RuntimeFilter:
		c.inputs = slices.Concat(inputs, op.Source.Columns)
		return fmt.Sprint("RuntimeFilter", d.list(op.Keys), op.Source.Original, d.list(op.SourceKeys))
	case *PhysicalAggregate:
		return c.aggregate(d, op)
	}
	name, args := d.line(n)
	return name + " " + args
}

type canonicalizer struct {
	inputs []*expr.Expr
	// others holds the columns that are not inputs, in the order in which they were met.
	others []expr.ID
}

func (c *canonicalizer) text(e *expr.Expr) string {
	switch e.Kind {
	case expr.Column:
		return c.column(e)
	case expr.Outer:
		return fmt.Sprintf("outer%d", e.ID)
	case expr.Alias:
		return e.Args[0].Text(c.text)
	case expr.Literal:
		return fmt.Sprintf("%v:%#v", e.Type, e.Value)
	}
	operands := e.Args
	switch {
	case e.Is(expr.And):
		operands = expr.Conjuncts(e)
	case e.Is(expr.Or):
		operands = expr.Disjuncts(e)
	}
	var args []string
	for _, operand := range operands {
		args = append(args, operand.Text(c.text))
	}
	if e.Kind == expr.Call && slices.Contains(commutative, e.Name) {
		slices.Sort(args)
	}
	text := fmt.Sprintf("%s:%v:%d:%t:%t(%s)", e.Name, e.Type, e.Mode, e.Distinct, e.IgnoreNulls, strings.Join(args, ","))
	if e.Filter != nil {
		text += e.Filter.Text(c.text)
	}
	if e.Kind == expr.Subquery {
		sub := SubqueryOf(e)
		keys := describer{special: (&canonicalizer{inputs: sub.Root.Output}).text}.list(sub.JoinKeys)
		text += fmt.Sprint(sub.Root.Fingerprint(), keys, sub.KeyIndex, sub.Column)
	}
	return text
}

var commutative = []string{expr.And, expr.Or, expr.Equal, expr.NullSafeEqual}

func (c *canonicalizer) column(e *expr.Expr) string {
	if at := expr.Position(c.inputs, e.ID); at >= 0 {
		return "#" + strconv.Itoa(at)
	}
	if !slices.Contains(c.others, e.ID) {
		c.others = append(c.others, e.ID)
	}
	return fmt.Sprintf("$%d:%v", slices.Index(c.others, e.ID), e.Type)
}

// aggregate names each column that the phase defines before its output uses it.
func (c *canonicalizer) aggregate(d describer, op *PhysicalAggregate) string {
	form := fmt.Sprint(op.Method, op.Grouped, op.Limit, d.list(op.Keys), d.list(expr.Refs(op.Keys)))
	for _, call := range op.Calls {
		form += fmt.Sprint(call.Mode, d.expr(call.Func), d.list(call.Buffers), d.expr(call.Result))
	}
	return form + d.list(op.List)
}

func canonicalValues(op *Values) string {
	var form strings.Builder
	fmt.Fprint(&form, "Values", op.Rows.Rows, expr.Types(op.Columns))
	for _, column := range op.Rows.Columns {
		for row := range op.Rows.Rows {
			fmt.Fprintf(&form, "%#v", column.Value(row))
		}
	}
	return form.String()
}
