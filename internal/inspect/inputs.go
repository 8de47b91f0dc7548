package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/sparkrun"
)

const (
	// hotRatio is how many times its usual neighbour a partition must be to count as hot. It is below Spark's factor of 5,
	// so that a partition which just misses that is explained too.
	hotRatio = 2.5
	// leastHotSize keeps unevenness that costs nothing out of the findings.
	leastHotSize = 512 << 10
	leastHotRows = 100_000
)

// input is a shuffle as one stage read it.
type input struct {
	// read is the AQEShuffleRead, if there is one.
	exchange, read *operator
	// through is the operator nearest the shuffle, other than a sort, that stands between it and the consumer.
	through    *operator
	partitions int
	origin     string
	// bytes and rows are what each task of the stage fetched. seen is each task's size as the rules saw it, if the log has that.
	bytes, rows, seen []int64
}

// inputs returns the shuffles that op's stage reads at or below op.
func (a *analysis) inputs(op *operator, stage *sparkrun.Stage) []*input {
	var found []*input
	var visit func(op, through *operator)
	visit = func(op, through *operator) {
		if exchange := op.Shuffle(); exchange != nil {
			in := &input{exchange: exchange, through: through}
			if op.Name == "AQEShuffleRead" {
				in.read = op
			}
			found = append(found, in)
			return
		}
		if startsStage(op) {
			return
		}
		if !slices.Contains([]string{"Sort", "ColumnarToRow", "RowToColumnar", "InputAdapter"}, op.Name) {
			through = op
		}
		for _, child := range op.Children {
			visit(child, through)
		}
	}
	visit(op, nil)
	for _, in := range found {
		a.measure(in, stage)
	}
	return found
}

func startsStage(op *operator) bool {
	return op.IsQueryStage() && op.Name != "ResultQueryStage" || strings.HasSuffix(op.Name, "Exchange")
}

func (a *analysis) measure(in *input, stage *sparkrun.Stage) {
	tasks := a.tasks[stage]
	_, in.partitions, in.origin = in.exchange.Partitioning()
	in.bytes = column(tasks, func(t *sparkrun.Task) int64 { return t.Share(in.exchange, sparkrun.LocalBytes, sparkrun.RemoteBytes) })
	in.rows = column(tasks, func(t *sparkrun.Task) int64 { return t.Share(in.exchange, sparkrun.RecordsRead) })
	if in.read != nil && len(in.read.ReadSizes) == stage.Planned {
		in.seen = column(tasks, func(t *sparkrun.Task) int64 {
			if t.Partition < 0 || t.Partition >= stage.Planned {
				return 0
			}
			return in.read.ReadSizes[t.Partition]
		})
	}

	var unfinished []int
	var fetched int64
	for i, task := range tasks {
		if task.Outcome == sparkrun.Succeeded {
			fetched += in.bytes[i]
		} else {
			unfinished = append(unfinished, i)
		}
	}
	written := in.exchange.Total(sparkrun.BytesWritten)
	if times := fetched / max(written, 1); times > 1 && written > 0 && !in.read.Reads("skewed") {
		// A stage that reads one exchange twice, as a self-join does, counts both reads in the same metrics.
		for i := range tasks {
			in.bytes[i], in.rows[i] = in.bytes[i]/times, in.rows[i]/times
		}
	} else if len(tasks) == stage.Planned && in.seen == nil {
		// A task that died or never ended reports nothing, but it was to read what the others did not.
		for _, i := range unfinished {
			in.bytes[i] = max(written-fetched, 0) / int64(len(unfinished))
		}
	}
}

// sizes is the best that is known of what each task had to read.
func (in *input) sizes() []int64 {
	sizes := slices.Clone(in.bytes)
	for i, seen := range in.seen {
		sizes[i] = max(sizes[i], seen)
	}
	return sizes
}

// hotSpot is a reducer that is much larger than the others of its shuffle.
type hotSpot struct {
	*input
	// task is the index of the task that read it.
	task int
	// actual is its size and usual that of its non-empty neighbours.
	actual, usual int64
	// reducers is every reducer's size as the rules saw them, and size this one's. They are estimates unless exact is set.
	reducers []int64
	size     int64
	exact    bool
	// buried is set if even its own size is an estimate, because coalescing put it in one task with many others.
	buried bool
}

// hotSpots returns each input's hot reducer, if it has one, the largest first. The inputs were coalesced together.
func (a *analysis) hotSpots(inputs []*input) []*hotSpot {
	if len(inputs) == 0 || len(inputs[0].bytes) == 0 {
		return nil
	}
	alone := a.loneReducers(inputs)
	var spots []*hotSpot
	for _, in := range inputs {
		if in.read.Reads("skewed") || in.read.Reads("local") {
			continue
		}
		sizes := in.sizes()
		spot := &hotSpot{input: in, task: -1, exact: !in.read.Reads("coalesced") && len(sizes) == in.partitions}
		for i, size := range sizes {
			if alone[i] && size > spot.actual {
				spot.task, spot.actual = i, size
			}
		}
		if spot.task < 0 || spot.actual < min(leastHotSize, conf.SkewThreshold.Get(a.settings)) {
			continue
		}
		others := slices.DeleteFunc(spread(sizes, alone, in.partitions), func(size int64) bool { return size == 0 })
		spot.usual = medianOfOthers(others, largest(others))
		if in.partitions == 1 || float64(spot.actual) < hotRatio*float64(spot.usual) {
			continue
		}
		if in.seen != nil {
			sizes = in.seen
		}
		spot.reducers, spot.size = spread(sizes, alone, in.partitions), sizes[spot.task]
		spots = append(spots, spot)
	}
	slices.SortStableFunc(spots, func(a, b *hotSpot) int { return cmp.Compare(b.actual, a.actual) })
	return spots
}

// buriedSpot finds a hot reducer that coalescing packed with others, in a join of two shuffles.
// The other side serves as a ruler: its share in a task is about the task's share of the reducers.
func buriedSpot(join *operator, left, right *input) *hotSpot {
	const (
		leastRulerRows = 1000
		// leastRatio is far above hotRatio, for the noise in the ruler.
		leastRatio = 10
	)
	var best *hotSpot
	for _, pair := range [][2]*input{{left, right}, {right, left}} {
		in, ruler := pair[0], pair[1]
		if !in.read.Reads("coalesced") || in.read.Reads("skewed") || ruler.read.Reads("skewed") || in.partitions < 2 {
			return nil
		}
		sizes := in.sizes()
		total, rulerRows, rulerBytes := partition.Sum(sizes), partition.Sum(ruler.rows), partition.Sum(ruler.bytes)
		// Where each row matches about once, the ruler holds nearly every key, and so is even enough to show a smaller excess.
		parts := int64(2)
		if matches := float64(join.Total(sparkrun.OutputRows)) / float64(partition.Sum(in.rows)); matches > 0.8 && matches < 1.2 {
			parts = 3
		}
		for i, size := range sizes {
			if rulerRows-ruler.rows[i] < leastRulerRows || rulerBytes == ruler.bytes[i] {
				continue
			}
			// Rows alone would mislead if the ruler has a hot key of its own that compresses to nothing.
			odds := max(float64(ruler.rows[i])/float64(rulerRows-ruler.rows[i]), float64(ruler.bytes[i])/float64(rulerBytes-ruler.bytes[i]))
			excess := size - int64(float64(total-size)*odds)
			usual := (total - excess) / int64(in.partitions-1)
			if excess >= max(leastHotSize, size/parts, total/6, leastRatio*usual) && (best == nil || excess > best.actual) {
				best = &hotSpot{input: in, task: i, actual: excess, size: excess, usual: usual, buried: true}
			}
		}
	}
	if best != nil {
		best.reducers = append(slices.Repeat([]int64{best.usual}, best.partitions-1), best.actual)
	}
	return best
}

// loneReducers marks the tasks that read, in the main, a single reducer.
// Coalescing never packs a task much beyond its target, so a larger task must have been that large by itself.
func (a *analysis) loneReducers(inputs []*input) []bool {
	combined := make([]int64, len(inputs[0].bytes))
	coalesced := false
	for _, in := range inputs {
		coalesced = coalesced || in.read.Reads("coalesced")
		for i, size := range in.sizes() {
			combined[i] += size
		}
	}
	if !coalesced {
		return slices.Repeat([]bool{true}, len(combined))
	}

	least := 1
	if conf.ParallelismFirst.Get(a.settings) {
		least = conf.DefaultParallelism.GetOr(a.settings, max(a.Slots, 1))
	}
	total, minSize := partition.Sum(combined), conf.MinPartitionSize.Get(a.settings)
	target := partition.CoalesceTarget(total, conf.MinPartitionNum.GetOr(a.settings, least), a.settings.AdvisorySize(), minSize)
	// A run below the least size joins its neighbour, whatever the target.
	most := target + minSize + min(total/int64(inputs[0].partitions), minSize)

	sorted := slices.Sorted(slices.Values(combined))
	if middle := sorted[(len(sorted)-1)/2]; middle > most {
		// Most tasks cannot be outliers: the cluster was smaller when Spark chose the target.
		most = middle + middle/2
	}
	alone := make([]bool, len(combined))
	for i, size := range combined {
		alone[i] = size > most
	}
	return alone
}

// spread estimates each reducer's size: a lone one is its task's, and the others share the rest evenly.
func spread(sizes []int64, alone []bool, partitions int) []int64 {
	var reducers []int64
	var rest int64
	for i, size := range sizes {
		if alone[i] {
			reducers = append(reducers, size)
		} else {
			rest += size
		}
	}
	if others := partitions - len(reducers); others > 0 {
		reducers = append(reducers, slices.Repeat([]int64{rest / int64(others)}, others)...)
	}
	return reducers
}

// hotRows finds a task with many more rows than its bytes suggest, and describes it.
func (in *input) hotRows() (task int, description string, found bool) {
	if len(in.rows) < 2 || in.read.Reads("skewed") || in.read.Reads("local") {
		return 0, "", false
	}
	i := largest(in.rows)
	usual := medianOfOthers(in.rows, i)
	otherRows, otherBytes := float64(partition.Sum(in.rows)-in.rows[i]), float64(partition.Sum(in.bytes)-in.bytes[i])
	// Few rows take more bytes each, for the framing of their blocks, so they are no yardstick.
	found = in.rows[i] >= max(leastHotRows, 3*usual) && otherRows >= leastHotRows/10 &&
		float64(in.rows[i])*otherBytes >= 3*otherRows*float64(in.bytes[i])
	return i, fmt.Sprintf("%d rows against a usual %d, in only %s", in.rows[i], usual, size(in.bytes[i])), found
}

func compressedRows() reason {
	return reason{
		cause: "hot_rows_compress", text: "the hot key's rows compress so well that the partition is not large, and AQE looks only at compressed bytes",
		remedy: "start the application with " + conf.ShuffleCompress.Key + "=false so that sizes follow rows, or salt the key",
	}
}

// describe says how hot the reducer is.
func (h *hotSpot) describe() string {
	switch {
	case h.buried:
		return "about " + size(h.actual) + " against about " + size(h.usual) + " for the others"
	case h.usual == 0:
		return size(h.actual) + " while every other is empty"
	case h.exact:
		return size(h.actual) + " against a usual " + size(h.usual)
	}
	return size(h.actual) + " against about " + size(h.usual) + " for the others"
}
