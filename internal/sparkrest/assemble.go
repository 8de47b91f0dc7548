package sparkrest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/results/plantext"
)

// nodeData is a node of the graph that the UI draws. Its metrics are text, as shown there.
type nodeData struct {
	NodeID   int
	NodeName string
	Metrics  []struct{ Name, Value string }
}

// assembler joins three views of a query that share no ids: its plan's text, the UI's graph and the scheduler's stages.
type assembler struct {
	nodes    map[int]nodeData
	children map[int][]int
	stages   []*stage
	// claimed holds the stages that ran some operator, and written those known to have written an exchange.
	claimed, written map[*sparkrun.Stage]bool
}

func assemble(data *executionData, stages []*stage) (*sparkrun.Execution, error) {
	start := int64(data.SubmissionTime)
	e := &sparkrun.Execution{ID: data.ID, Start: start, End: start + data.Duration, Ended: true, Root: sparkrun.ParsePlan(data.PlanDescription)}
	if e.Root == nil {
		return nil, fmt.Errorf("the UI has no plan for execution %d", data.ID)
	}
	e.InitialPlan, e.FinalPlan = plantext.Split(data.PlanDescription)
	for _, s := range stages {
		e.Stages = append(e.Stages, &s.Stage)
	}

	a := &assembler{
		nodes: map[int]nodeData{}, children: map[int][]int{}, stages: stages,
		claimed: map[*sparkrun.Stage]bool{}, written: map[*sparkrun.Stage]bool{},
	}
	root := -1
	for _, node := range data.Nodes {
		a.nodes[node.NodeID] = node
		// Nodes are numbered in pre-order. A box drawn around generated code is a node too, but has no edges.
		if !strings.HasPrefix(node.NodeName, "WholeStageCodegen") && (root < 0 || node.NodeID < root) {
			root = node.NodeID
		}
	}
	for _, edge := range data.Edges {
		a.children[edge.ToID] = append(a.children[edge.ToID], edge.FromID)
	}
	linkReuses(e.Root)
	a.copyMetrics(e.Root, root)
	a.matchByRows(e.Root)
	return e, nil
}

var (
	planID = regexp.MustCompile(`\[(?:plan_id=|id=#)\d+\]$`)
	// A metric that several tasks reported names the task that gave its maximum.
	maximumAt = regexp.MustCompile(`\(stage (\d+)\.\d+: task \d+\)`)
)

func linkReuses(root *sparkrun.Operator) {
	originals := map[string]*sparkrun.Operator{}
	for op := range root.All() {
		if op.Name == "Exchange" || op.Name == "BroadcastExchange" {
			originals[planID.FindString(op.Args)] = op
		}
	}
	for op := range root.All() {
		if id := planID.FindString(op.Args); op.Name == "ReusedExchange" && id != "" {
			op.Original = originals[id]
		}
	}
}

// copyMetrics walks the plan and the graph together. The graph has no node for a query stage.
func (a *assembler) copyMetrics(op *sparkrun.Operator, id int) {
	if (op.IsQueryStage() || op.Name == "InputAdapter") && len(op.Children) == 1 && !strings.HasSuffix(a.nodes[id].NodeName, "QueryStage") {
		a.copyMetrics(op.Children[0], id)
		return
	}
	if strings.HasPrefix(op.Name, "Reused") {
		return
	}
	op.Metrics = map[string]sparkrun.Metric{}
	for _, metric := range a.nodes[id].Metrics {
		op.Metrics[metric.Name] = sparkrun.Metric{Value: parseTotal(metric.Value)}
		// An exchange's other metrics come from the tasks that read it.
		if match := maximumAt.FindStringSubmatch(metric.Value); match != nil && (op.Name != "Exchange" || metric.Name == sparkrun.WriteTime) {
			if i := slices.IndexFunc(a.stages, func(s *stage) bool { return strconv.Itoa(s.ID) == match[1] }); i >= 0 {
				a.claim(op, a.stages[i])
			}
		}
	}
	for i, child := range slices.Concat(op.Children, op.Subqueries) {
		if i < len(a.children[id]) {
			a.copyMetrics(child, a.children[id][i])
		}
	}
}

func (a *assembler) claim(op *sparkrun.Operator, s *stage) {
	op.Stages, a.claimed[&s.Stage] = []*sparkrun.Stage{&s.Stage}, true
	if op.Name == "Exchange" {
		a.written[&s.Stage] = true
	}
}

// parseTotal reads a count, which is exact, or a size, which Spark rounds. Below a heading, the total comes first.
func parseTotal(text string) int64 {
	fields := strings.Fields(strings.ReplaceAll(text[strings.LastIndexByte(text, '\n')+1:], ",", ""))
	if len(fields) == 0 {
		return 0
	}
	number, _ := strconv.ParseFloat(fields[0], 64) // an average has no total, and counts as 0
	if len(fields) > 1 {
		if unit := slices.Index([]string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}, fields[1]); unit > 0 {
			number *= float64(int64(1) << (10 * unit))
		}
	}
	return int64(number)
}

// matchByRows finds the stage of each part of the plan whose metrics name none, by the rows that it read and wrote.
func (a *assembler) matchByRows(head *sparkrun.Operator) {
	var rowsRead int64
	var reads []*sparkrun.Operator
	var found *sparkrun.Stage
	var visit func(op *sparkrun.Operator)
	visit = func(op *sparkrun.Operator) {
		if stage := op.LastStage(); stage != nil && (op == head || head.Name != "Exchange") {
			found = stage
		}
		if len(op.Children) == 0 && op.Name != "ReusedExchange" {
			rowsRead += op.Total(sparkrun.OutputRows)
		}
		for _, child := range op.Children {
			if exchange := child.Shuffle(); exchange != nil && op.Shuffle() == nil || exchange != nil && op == head {
				rowsRead, reads = rowsRead+exchange.Total(sparkrun.RecordsWritten), append(reads, child)
			}
			if child.Name == "Exchange" || child.Name == "BroadcastExchange" {
				a.matchByRows(child)
			} else {
				visit(child)
			}
		}
		for _, subquery := range op.Subqueries {
			a.matchByRows(subquery)
		}
	}
	visit(head)

	if found == nil && len(head.Children) > 0 {
		fits := func(s *stage) bool {
			if head.Name == "Exchange" {
				// The operators below a range shuffle ran twice, first for a sample, so their metrics may name either stage.
				free := s.writesShuffle && !a.written[&s.Stage] || s.rowsShuffled == 0 && !a.claimed[&s.Stage]
				return free && s.rowsShuffled == head.Total(sparkrun.RecordsWritten)
			}
			return !a.claimed[&s.Stage] && !s.writesShuffle && s.rowsShuffled == 0
		}
		i := slices.IndexFunc(a.stages, func(s *stage) bool { return fits(s) && s.rowsRead == rowsRead })
		if i < 0 && head.Name == "Exchange" {
			i = slices.IndexFunc(a.stages, fits)
		}
		if i >= 0 {
			a.claim(head, a.stages[i])
			found = head.LastStage()
		}
	}

	// A task's bytes can be put down to a shuffle only if it read no other.
	if found != nil && len(reads) == 1 {
		read := reads[0]
		if read.Name != "AQEShuffleRead" {
			read = read.Shuffle()
		}
		read.ReadSizes = nil
		for _, task := range found.Tasks() {
			read.ReadSizes = append(read.ReadSizes, task.ShuffleBytesRead)
		}
	}
}
