package sparkrun

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/results"
)

// Record returns the execution as the run record holds it.
func (e *Execution) Record() results.Query {
	r := &recorder{
		execution: e, claimed: map[*Stage]bool{}, lanes: assignLanes(e.Stages),
		refs: map[*Operator]results.StageRef{}, reused: map[*results.Stage]*Operator{},
	}
	r.addQuery(e.Root, 0)
	slices.SortStableFunc(r.stages, func(a, b *results.Stage) int { return cmp.Compare(a.Subquery, b.Subquery) })
	for stage, original := range r.reused {
		if ref, ok := r.refs[original]; ok {
			stage.Inputs = []results.StageRef{ref}
		}
	}
	r.addUnclaimed()

	query := results.Query{
		SQL: e.Description, Settings: e.Settings, InitialPlan: e.InitialPlan, FinalPlan: e.FinalPlan,
		Wall: e.Wall(), Decisions: e.decisions(r.refs),
	}
	for _, stage := range r.stages {
		query.Stages = append(query.Stages, *stage)
	}
	return query
}

// recorder cuts a plan into query stages and gives each the tasks that ran it.
type recorder struct {
	execution *Execution
	stages    []*results.Stage
	// nextID holds the first free stage id of the main query and of each subquery.
	nextID  []int
	claimed map[*Stage]bool
	refs    map[*Operator]results.StageRef // by exchange
	reused  map[*results.Stage]*Operator
	lanes   map[attempt]int
}

// addQuery records the main query or a subquery, and returns its last stage.
func (r *recorder) addQuery(root *Operator, subquery int) results.StageRef {
	r.nextID = append(r.nextID, firstFreeID(root))
	stage := &results.Stage{StageRef: results.StageRef{Subquery: subquery}, Kind: results.ResultStage}
	r.stages = append(r.stages, stage)
	// The root may itself be an exchange, which the result stage only reads.
	r.addWork(stage, &Operator{Children: []*Operator{root}})
	for !root.IsQueryStage() && len(root.Children) == 1 {
		root = root.Children[0]
	}
	if root.Name != "ResultQueryStage" {
		root = &Operator{} // Before Spark 4 the result stage has no node, and so no id.
	}
	stage.ID = r.idOf(root, subquery)
	return stage.StageRef
}

// idOf returns the id of a query stage, or for any other node the next free one.
func (r *recorder) idOf(op *Operator, subquery int) int {
	id, named := stageID(op)
	if !named {
		id = r.nextID[subquery]
		r.nextID[subquery]++
	}
	return id
}

func firstFreeID(op *Operator) int {
	free := 0
	if id, ok := stageID(op); ok {
		free = id + 1
	}
	for _, child := range op.Children {
		free = max(free, firstFreeID(child))
	}
	return free
}

func stageID(op *Operator) (int, bool) {
	if !op.IsQueryStage() {
		return 0, false
	}
	id, err := strconv.Atoi(strings.TrimSpace(op.Args))
	return id, err == nil
}

// addStage records the stage that begins at top, a query stage or an exchange. read is the AQEShuffleRead above it, if there is one.
func (r *recorder) addStage(top *Operator, subquery int, read *Operator) results.StageRef {
	stage := &results.Stage{StageRef: results.StageRef{Subquery: subquery}}
	r.stages = append(r.stages, stage)
	head := top
	if top.IsQueryStage() && len(top.Children) == 1 {
		head = top.Children[0]
	}
	exchange := cmp.Or(head.Original, head)
	switch {
	case top.Name == "TableCacheQueryStage":
		stage.Kind = results.CacheStage
	case top.Name == "BroadcastQueryStage", strings.Contains(exchange.Name, "BroadcastExchange"):
		stage.Kind, stage.Rows, stage.DataSize = results.BroadcastStage, exchange.Total(OutputRows), exchange.Total(DataSize)
	default:
		stage.Kind, stage.Rows, stage.DataSize = results.ShuffleStage, exchange.Total(RecordsWritten), exchange.Total(DataSize)
		stage.Shuffle = r.describeShuffle(exchange, read)
	}

	if stage.Reused = head.Name == "ReusedExchange"; stage.Reused {
		r.reused[stage] = head.Original
	} else {
		r.addWork(stage, head)
	}

	stage.ID = r.idOf(top, subquery)
	r.refs[head] = stage.StageRef
	return stage.StageRef
}

// addWork records the stages below head, and gives stage its tasks.
func (r *recorder) addWork(stage *results.Stage, head *Operator) {
	var ran, readers []*Stage
	saved, limited, empty := 0, false, false
	var visit func(op *Operator)
	visit = func(op *Operator) {
		ran = append(ran, op.Stages...)
		limited = limited || op.Name == "TakeOrderedAndProject" || op.Name == "CollectLimit"
		empty = empty || op.Name == "EmptyRelation" || op.Name == "LocalTableScan"
		var read *Operator
		if op.Name == "AQEShuffleRead" {
			read = op
		}
		for _, child := range op.Children {
			if child.Name == "ResultQueryStage" || !child.IsQueryStage() && !strings.HasSuffix(child.Name, "Exchange") {
				visit(child)
				continue
			}
			stage.Inputs = append(stage.Inputs, r.addStage(child, stage.Subquery, read))
			if exchange := child.Shuffle(); exchange != nil {
				readers = append(readers, exchange.Readers...)
				if _, partitions, _ := exchange.Partitioning(); read != nil {
					saved = max(saved, partitions)
				}
			}
		}
		for _, subquery := range op.Subqueries {
			if subquery.Name != "ReusedSubquery" && len(subquery.Children) > 0 {
				stage.Inputs = append(stage.Inputs, r.addQuery(subquery, len(r.nextID)))
			}
		}
	}
	visit(head)

	if head.Name == "Exchange" && len(head.Stages) > 0 {
		ran = head.Stages // the others sampled rows for a range shuffle
	}
	// A stage that only passes a shuffle's rows on, as to a broadcast, holds no operator that has a metric.
	if at := slices.IndexFunc(readers, func(s *Stage) bool { return !r.claimed[s] }); len(ran) == 0 && at >= 0 && stage.Kind == results.BroadcastStage {
		ran = readers[at : at+1]
	}
	// The same holds for the last tasks of a result, and a limit at the top gathers its rows in a task of its own.
	if all := r.execution.Stages; stage == r.stages[0] && len(all) > 0 && (len(ran) == 0 && !empty || len(ran) > 0 && limited) {
		ran = append(ran, all[len(all)-1])
	}
	for _, source := range ran {
		r.claim(stage, source)
	}
	stage.PlannedTasks = cmp.Or(saved, len(stage.Tasks))
}

func (r *recorder) claim(stage *results.Stage, source *Stage) {
	if r.claimed[source] {
		return
	}
	r.claimed[source] = true
	for _, task := range source.Tasks() {
		stage.Tasks = append(stage.Tasks, results.Task{
			Start: Millis(max(task.Launch-r.execution.Start, 0)), Duration: Millis(task.Duration),
			Slot:     r.lanes[attempt{source, task.Partition}],
			RowsRead: task.RowsRead, BytesRead: task.BytesRead,
			RowsWritten: task.RowsWritten, BytesWritten: task.BytesWritten, BytesSpilled: task.DiskSpilled,
		})
	}
}

// addUnclaimed keeps the work that has no place in the final plan: stages that a re-plan dropped, and sampling.
func (r *recorder) addUnclaimed() {
	for _, source := range r.execution.Stages {
		if r.claimed[source] {
			continue
		}
		stage := &results.Stage{StageRef: results.StageRef{ID: r.nextID[0]}, Kind: results.ResultStage, Dropped: true}
		r.nextID[0]++
		r.claim(stage, source)
		r.stages = append(r.stages, stage)
	}
}

// describeShuffle gives what is known of an exchange. Spark does not say which reducers make up a task's share.
func (r *recorder) describeShuffle(exchange, read *Operator) *results.Shuffle {
	scheme, partitions, _ := exchange.Partitioning()
	shuffle := &results.Shuffle{Partitioning: scheme}
	if writer := exchange.LastStage(); writer != nil {
		shuffle.MapTasks = writer.Planned
		for _, task := range writer.Tasks() {
			shuffle.Written += task.BytesWritten
		}
	}
	if read != nil {
		shuffle.BytesByRead = read.ReadSizes
	} else if len(exchange.ReadSizes) == partitions {
		shuffle.BytesByPartition = exchange.ReadSizes
	}
	return shuffle
}

type attempt struct {
	stage     *Stage
	partition int
}

// assignLanes numbers the cluster's slots, which Spark does not: a task takes the first idle lane of its executor.
func assignLanes(stages []*Stage) map[attempt]int {
	type placed struct {
		attempt
		executor   string
		start, end int64
	}
	var tasks []placed
	for _, stage := range stages {
		for _, task := range stage.Tasks() {
			tasks = append(tasks, placed{attempt{stage, task.Partition}, task.Executor, task.Launch, task.Launch + task.Duration})
		}
	}
	slices.SortStableFunc(tasks, func(a, b placed) int { return cmp.Compare(a.start, b.start) })

	// Spark launches a slot's next task a moment before it notes the end of the last, and a busy driver takes longer over it.
	const overlapMillis, mostOverlapMillis = 10, 250
	assigned := make(map[attempt]int, len(tasks))
	type lane struct {
		number    int
		busyUntil int64
	}
	byExecutor, lanes := map[string][]lane{}, 0 // each list is by rising busyUntil
	for _, task := range tasks {
		own, taken := byExecutor[task.executor], lane{lanes, task.end - min((task.end-task.start)/20, mostOverlapMillis)}
		if len(own) > 0 && own[0].busyUntil <= task.start+overlapMillis {
			own, taken.number = own[1:], own[0].number
		} else {
			lanes++
		}
		at := sort.Search(len(own), func(i int) bool { return own[i].busyUntil > taken.busyUntil })
		byExecutor[task.executor], assigned[task.attempt] = slices.Insert(own, at, taken), taken.number
	}
	return assigned
}
