package sparklog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/results/plantext"
)

// unwrap skips the nodes that mark code generation, which Spark's own plan text does not give a line.
func (p *planInfo) unwrap() *planInfo {
	for len(p.Children) == 1 && p.Children[0] != nil && (p.Name == "InputAdapter" || strings.HasPrefix(p.Name, "WholeStageCodegen")) {
		p = p.Children[0]
	}
	return p
}

// line is the node's text. Spark 3.0 and 3.1 had another name for AQEShuffleRead.
func (p *planInfo) line() string {
	text := strings.ReplaceAll(strings.TrimSpace(cmp.Or(p.Text, p.Name)), "\n", " ")
	if rest, ok := strings.CutPrefix(text, "CustomShuffleReader"); ok {
		return "AQEShuffleRead" + rest
	}
	return text
}

func (p *planInfo) children() []*planInfo {
	var children []*planInfo
	for _, child := range p.Children {
		if child != nil {
			children = append(children, child.unwrap())
		}
	}
	return children
}

// planText draws a plan as Spark does, without the AdaptiveSparkPlan line if that is its root.
func planText(root *planInfo) string {
	if root = root.unwrap(); root.Name == "AdaptiveSparkPlan" && len(root.children()) == 1 {
		root = root.children()[0]
	}
	var text strings.Builder
	var draw func(p *planInfo, connector, indent string)
	draw = func(p *planInfo, connector, indent string) {
		text.WriteString(connector + p.line() + "\n")
		if strings.HasPrefix(p.Name, "Reused") {
			return // the log repeats the original below it
		}
		var inputs []*planInfo
		for _, child := range p.children() {
			if strings.Contains(child.Name, "Subquery") {
				draw(child, indent+":  +- ", indent+":     ")
			} else {
				inputs = append(inputs, child)
			}
		}
		for i, child := range inputs {
			if i < len(inputs)-1 {
				draw(child, indent+":- ", indent+":  ")
			} else {
				draw(child, indent+"+- ", indent+"   ")
			}
		}
	}
	draw(root, "", "")
	return strings.TrimSuffix(text.String(), "\n")
}

// measurer joins a plan to the tasks that ran it, by the ids of its metrics.
type measurer struct {
	stagesByMetric map[int64][]*stage
	fromDriver     map[int64][]int64
	// exchanges holds each exchange by the id of its size, which its reuses share.
	exchanges map[int64]*sparkrun.Operator
}

func newMeasurer(stages []*stage, fromDriver map[int64][]int64) *measurer {
	m := &measurer{stagesByMetric: map[int64][]*stage{}, fromDriver: fromDriver, exchanges: map[int64]*sparkrun.Operator{}}
	for _, s := range stages {
		for id := range s.totals {
			m.stagesByMetric[id] = append(m.stagesByMetric[id], s)
		}
	}
	return m
}

func (m *measurer) measure(p *planInfo) *sparkrun.Operator {
	p = p.unwrap()
	op := &sparkrun.Operator{Name: p.Name, Metrics: make(map[string]sparkrun.Metric, len(p.Metrics))}
	if node := plantext.Parse(p.line()); node != nil {
		op.Name, op.Args = node.Name, node.Args
	}
	for _, metric := range p.Metrics {
		if metric.Name == sparkrun.DataSize && strings.HasSuffix(op.Name, "Exchange") {
			if known := m.exchanges[metric.ID]; known != nil {
				return known
			}
			// Only once it is whole, so that no plan can come to hold itself.
			defer func() { m.exchanges[metric.ID] = op }()
		}
		m.addMetric(op, metric.Name, metric.ID)
	}
	slices.SortFunc(op.Stages, func(a, b *sparkrun.Stage) int { return cmp.Compare(a.ID, b.ID) })
	op.Stages = slices.Compact(op.Stages)
	if op.Name == "Exchange" {
		if metric, ok := op.Metrics[sparkrun.RecordsRead]; ok {
			for _, s := range m.stagesByMetric[metric.ID] {
				op.Readers = append(op.Readers, &s.Stage)
			}
		}
		op.ReadSizes = bytesByTask(op)
	}

	for _, child := range p.children() {
		switch op.Name {
		case "ReusedExchange":
			op.Original = m.measure(child)
		case "ReusedSubquery":
		default:
			op.Adopt(m.measure(child))
		}
	}
	return op
}

func (m *measurer) addMetric(op *sparkrun.Operator, name string, id int64) {
	total := sparkrun.Metric{ID: id}
	stages := m.stagesByMetric[id]
	// A range shuffle runs its input twice, first for a sample; the last run is the real one.
	if len(stages) > 0 {
		total.Value = stages[len(stages)-1].totals[id]
	}
	for _, value := range m.fromDriver[id] {
		total.Value += value
	}
	op.Metrics[name] = total
	if name == sparkrun.PartitionSize {
		op.ReadSizes = m.fromDriver[id]
	}
	// An exchange's other metrics are kept by the tasks that read it.
	if op.Name != "Exchange" || name == sparkrun.DataSize || name == sparkrun.WriteTime || name == sparkrun.RecordsWritten {
		for _, s := range stages {
			op.Stages = append(op.Stages, &s.Stage)
		}
	}
}

// bytesByTask returns what each task of the last stage to read an exchange took from it.
func bytesByTask(exchange *sparkrun.Operator) []int64 {
	readers := exchange.Readers
	if len(readers) == 0 {
		return nil
	}
	var sizes []int64
	for _, task := range readers[len(readers)-1].Tasks() {
		sizes = append(sizes, task.Share(exchange, sparkrun.LocalBytes, sparkrun.RemoteBytes))
	}
	return sizes
}
