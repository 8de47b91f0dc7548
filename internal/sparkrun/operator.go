package sparkrun

import (
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/results/plantext"
)

// Spark's names for the metrics that are read here.
const (
	DataSize       = "data size"
	RecordsWritten = "shuffle records written"
	BytesWritten   = "shuffle bytes written"
	WriteTime      = "shuffle write time"
	RecordsRead    = "records read"
	LocalBytes     = "local bytes read"
	RemoteBytes    = "remote bytes read"
	LocalBlocks    = "local blocks read"
	RemoteBlocks   = "remote blocks read"
	OutputRows     = "number of output rows"
	SortTime       = "sort time"
	PartitionSize  = "partition data size"
)

// Operator is a node of a physical plan, with what Spark measured at it.
type Operator struct {
	// Name and Args are as in plantext.Node.
	Name, Args           string
	Children, Subqueries []*Operator
	// Original is the exchange whose output a ReusedExchange shares, where that is known.
	Original *Operator
	// Metrics holds the totals by name.
	Metrics map[string]Metric
	// ReadSizes is, for an AQEShuffleRead, the size of each task's share as the rules saw it.
	ReadSizes []int64
	// Stages ran the operator, in order. For an exchange they are those that wrote it.
	Stages []*Stage
	// Readers are, for an exchange, the stages that fetched from it. Only an event log tells.
	Readers []*Stage
}

// Adopt adds child below op, as an input or as a subquery.
func (op *Operator) Adopt(child *Operator) {
	if strings.Contains(child.Name, "Subquery") {
		op.Subqueries = append(op.Subqueries, child)
	} else {
		op.Children = append(op.Children, child)
	}
}

// All yields op and all below it in pre-order, inputs before subqueries.
func (op *Operator) All() iter.Seq[*Operator] {
	return func(yield func(*Operator) bool) { op.walk(yield) }
}

func (op *Operator) walk(yield func(*Operator) bool) bool {
	if !yield(op) {
		return false
	}
	for _, group := range [][]*Operator{op.Children, op.Subqueries} {
		for _, child := range group {
			if !child.walk(yield) {
				return false
			}
		}
	}
	return true
}

// Total is the value of a metric over all tasks, or 0 if op has no such metric.
func (op *Operator) Total(name string) int64 { return op.Metrics[name].Value }

// LastStage returns the last stage that ran op, or nil. An earlier one may only have sampled its rows.
func (op *Operator) LastStage() *Stage {
	if len(op.Stages) == 0 {
		return nil
	}
	return op.Stages[len(op.Stages)-1]
}

// Label says what op is without its expressions, as in "SortMergeJoin Inner".
func (op *Operator) Label() string { return (&plantext.Node{Name: op.Name, Args: op.Args}).Label() }

// IsQueryStage reports whether op only wraps a query stage.
func (op *Operator) IsQueryStage() bool { return strings.HasSuffix(op.Name, "QueryStage") }

// Reads reports whether op is an AQEShuffleRead of the given kind: coalesced, skewed or local.
func (op *Operator) Reads(kind string) bool {
	return op != nil && op.Name == "AQEShuffleRead" && strings.Contains(op.Args, kind)
}

// Shuffle returns the exchange that op is, reuses or reads through wrappers, or nil if op is anything else.
func (op *Operator) Shuffle() *Operator {
	switch {
	case op.Name == "Exchange":
		return op
	case op.Original != nil:
		return op.Original.Shuffle()
	case (op.IsQueryStage() || op.Name == "AQEShuffleRead") && len(op.Children) == 1:
		return op.Children[0].Shuffle()
	}
	return nil
}

// PlannerOrigin is the origin of an exchange that no one asked for by name.
const PlannerOrigin = "ENSURE_REQUIREMENTS"

// Spark 3.0 prints, in place of an origin, whether the number of partitions may change.
var exchangeTail = regexp.MustCompile(`(?:(\d+)\)|SinglePartition), ([A-Z_]+|true|false)\b`)

// Partitioning describes an exchange: Spark's name for its scheme, its number of partitions and its origin.
func (op *Operator) Partitioning() (scheme string, partitions int, origin string) {
	scheme = strings.TrimSpace(op.Args)
	if end := strings.IndexAny(scheme, "(,"); end >= 0 {
		scheme = scheme[:end]
	}
	matches := exchangeTail.FindAllStringSubmatch(op.Args, -1)
	if len(matches) == 0 {
		return scheme, 1, PlannerOrigin
	}
	last := matches[len(matches)-1]
	partitions, _ = strconv.Atoi(last[1]) // SinglePartition has no number
	switch origin = last[2]; origin {
	case "true":
		origin = PlannerOrigin
	case "false", "REPARTITION_WITH_NUM":
		origin = "REPARTITION_BY_NUM"
	}
	return scheme, min(max(partitions, 1), conf.MaxPartitions), origin
}

// ParsePlan reads the final plan in what Spark prints for a query. It returns nil if text holds no plan.
func ParsePlan(text string) *Operator {
	root := plantext.Parse(text)
	if root == nil {
		return nil
	}
	return fromText(root)
}

func fromText(node *plantext.Node) *Operator {
	op := &Operator{Name: node.Name, Args: node.Args}
	for _, child := range node.Children {
		switch {
		case child.Name == "== Initial Plan ==", child.Name == "InMemoryRelation", op.Name == "EmptyRelation":
			// These describe something, and did not run.
		case strings.HasPrefix(child.Name, "=="):
			op.Children = append(op.Children, fromText(child).Children...)
		default:
			op.Adopt(fromText(child))
		}
	}
	return op
}
