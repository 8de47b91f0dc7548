package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// Record returns what a query that has run did: its plans, stages and decisions.
func (q *Query) Record() results.Query {
	record := results.Query{
		Settings: q.Settings.Changed(), InitialPlan: q.printer(false).Text(q.main.initial),
		Decisions: q.decisions, Steps: q.steps, Replanning: q.replanning,
	}
	record.FinalPlan = record.InitialPlan
	if q.main.adaptive {
		record.FinalPlan = q.printer(true).Text(q.main.final)
	}
	loops := q.loops()
	r := recorder{stages: map[*plan.Stage]*stage{}}
	for _, l := range loops {
		for _, s := range l.stages {
			r.stages[s.Stage] = s
		}
	}
	for _, l := range loops {
		r.add(l.final, nil)
	}
	for _, l := range loops {
		for _, s := range l.stages {
			if !slices.ContainsFunc(r.records, func(listed results.Stage) bool { return listed.StageRef == s.Ref }) {
				dropped := s.record(nil)
				dropped.Dropped = true
				r.records = append(r.records, dropped)
			}
		}
	}
	record.Stages = r.records
	return record
}

type recorder struct {
	stages  map[*plan.Stage]*stage
	records []results.Stage
}

// add lists the stages of a plan in pre-order. read is the node above n, if that is a read.
func (r *recorder) add(n *plan.Node, read *plan.ShuffleRead) {
	if op, ok := plan.As[*plan.Stage](n); ok {
		if r.records = append(r.records, r.stages[op].record(read)); !op.Reused {
			r.add(op.Plan, nil)
		}
	}
	read, _ = plan.As[*plan.ShuffleRead](n)
	for _, child := range n.Children {
		r.add(child, read)
	}
}

func (s *stage) record(read *plan.ShuffleRead) results.Stage {
	record := results.Stage{StageRef: s.Ref, Kind: s.Kind, Reused: s.Reused, Inputs: s.job.inputs}
	if s.Result == nil {
		return record
	}
	record.Rows, record.DataSize = s.Result.Rows, s.Result.DataSize
	if s.Kind == results.ShuffleStage {
		record.Shuffle = shuffleRecord(s.Stage, read)
	}
	if s.Reused {
		record.Inputs = refsOf(s.job.first)
		return record
	}
	record.Tasks = s.Result.Tasks
	record.PlannedTasks = len(record.Tasks) + shuffledTasks(s.Plan, false) - shuffledTasks(s.Plan, true)
	return record
}

func shuffleRecord(s *plan.Stage, read *plan.ShuffleRead) *results.Shuffle {
	blocks := s.Result.Blocks
	record := &results.Shuffle{Partitioning: shuffleOf(s).Partitioning.Kind.String(), MapTasks: blocks.Maps(), BytesByPartition: []int64{}}
	if blocks.Maps() > 0 {
		record.BytesByPartition = blocks.BytesByReducer()
	}
	if read == nil {
		return record
	}
	byMap := map[int][]int64{}
	for _, task := range read.Tasks {
		var bytes int64
		for reducer := task.Blocks[0]; reducer < task.Blocks[1]; reducer++ {
			if whole := blocks.BytesByReducer()[reducer]; task.Kind == plan.WholeReducers || whole == 0 {
				bytes += whole
				continue
			}
			if byMap[reducer] == nil {
				byMap[reducer] = blocks.BytesByMap(reducer)
			}
			bytes += partition.Sum(byMap[reducer][task.Blocks[2]:task.Blocks[3]])
		}
		record.Read, record.BytesByRead = append(record.Read, task.Blocks), append(record.BytesByRead, bytes)
	}
	return record
}

// shuffledTasks counts a plan's tasks that read shuffles, with or without its adaptive reads.
func shuffledTasks(n *plan.Node, adaptive bool) int {
	if input, ok := shuffleInputOf(n); ok && adaptive && input.read != nil {
		return len(input.read.Tasks)
	} else if ok {
		return len(bytesOf(input.stage))
	}
	counts := make([]int, len(n.Children))
	for i, child := range n.Children {
		counts[i] = shuffledTasks(child, adaptive)
	}
	switch op := n.Op.(type) {
	case *plan.PhysicalJoin:
		if op.Method == plan.Cartesian {
			return max(counts[0], 1) * max(counts[1], 1)
		}
		return max(counts[0], counts[1])
	case *plan.Coalesce:
		return min(counts[0], op.Count)
	}
	total := 0
	for _, c := range counts {
		total += c
	}
	return total
}
