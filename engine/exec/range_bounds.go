package exec

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/vector"
)

// mostRangeSamples is Spark's cap on the sample that it aims for.
const mostRangeSamples = 1e6

// findBounds runs the input and keeps its rows, where Spark would run it twice. It returns a pipeline that gives them again,
// once, and the last row of each range but the last, found from a sample of the size that Spark takes.
func (b *builder) findBounds(input *pipeline, keys sorting.Keys, ranges int) (*pipeline, *vector.Batch, error) {
	held, err := b.hold(exchange, input)
	if err != nil {
		return nil, nil, err
	}
	maps := make(blockRanges, held.Maps())
	for m := range maps {
		maps[m] = [4]int{0, 1, m, m + 1}
	}
	again := b.readBlocks(held, maps, allPositions(input.columns), input.columns)
	bounds, err := b.sampleBounds(b.readBlocks(held, maps, keyColumns(keys), keyList(input.columns, keys)), keys, ranges)
	if err != nil {
		return nil, nil, err
	}
	// The bounds have their keys where the rows do, and no other columns.
	placed := &vector.Batch{Columns: make([]*vector.Vector, len(input.columns)), Rows: bounds.Rows}
	for i, key := range keys {
		placed.Columns[key.Column] = bounds.Columns[i]
	}
	return again.then(again.columns, func(t *task, reader vector.Reader) (vector.Reader, error) {
		return &closingReader{reader, func() { held.ReleaseMap(t.index) }}, nil
	}), placed, nil
}

func keyList(columns []*expr.Expr, keys sorting.Keys) []*expr.Expr {
	list := make([]*expr.Expr, len(keys))
	for i, key := range keys {
		list[i] = columns[key.Column]
	}
	return list
}

// sampleBounds is given a column for each key.
func (b *builder) sampleBounds(input *pipeline, keys sorting.Keys, ranges int) (*vector.Batch, error) {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Column = i
	}
	var total int64
	for m := range input.partitions {
		total += input.rows(m)
	}
	aim := min(float64(conf.RangeSampleSize.Get(b.Settings))*float64(ranges), mostRangeSamples)
	samples, weights := vector.NewBatch(expr.Types(input.columns)), []float32{}
	// Sampling is too little work to be worth tasks of its own.
	sampling := &task{ctx: b.ctx, budget: b.Memory}
	defer sampling.close()
	for m := range input.partitions {
		rows := input.rows(m)
		count := min(rows, int64(math.Ceil(max(3*aim/float64(input.partitions), aim*float64(rows)/float64(max(total, 1))))))
		if err := sampling.drain(input, m, sampleInto(samples, rows, count)); err != nil {
			return nil, err
		}
		for range count {
			weights = append(weights, float32(float64(rows)/float64(count)))
		}
	}
	bounds := vector.NewBatch(expr.Types(input.columns))
	return bounds, bounds.AppendRows(samples, chooseBounds(sampling, keys, samples, weights, ranges))
}

type closingReader struct {
	vector.Reader
	after func()
}

func (r *closingReader) Close() {
	r.Reader.Close()
	r.after()
}

// sampleInto returns a function that, shown a stream of so many rows, copies count of them:
// one, at a place that is random but always the same, from each of as many equal stretches.
func sampleInto(samples *vector.Batch, rows, count int64) func(*vector.Batch) error {
	random := rand.NewPCG(uint64(rows), uint64(count))
	pick := func(i int64) int64 {
		if i >= count {
			return math.MaxInt64
		}
		start := i * rows / count
		return start + int64(random.Uint64()%uint64((i+1)*rows/count-start))
	}
	var taken, seen int64
	var chosen []int32
	next := pick(0)
	return func(batch *vector.Batch) error {
		for chosen = chosen[:0]; next < seen+int64(batch.Rows); next = pick(taken) {
			chosen, taken = append(chosen, int32(next-seen)), taken+1
		}
		seen += int64(batch.Rows)
		return samples.AppendRows(batch, chosen)
	}
}

// chooseBounds returns the samples that cut all of them into ranges of about equal weight. Equal samples give one bound.
func chooseBounds(t *task, keys sorting.Keys, samples *vector.Batch, weights []float32, ranges int) []int32 {
	ranges = min(ranges, samples.Rows)
	var total, sum float64
	for _, weight := range weights {
		total += float64(weight)
	}
	var bounds []int32
	step := total / float64(ranges)
	goal := step
	for _, row := range keys.Order(t.ctx, samples, t.account(exchange)) {
		if len(bounds) == ranges-1 {
			break
		}
		sum += float64(weights[row])
		if sum >= goal && (len(bounds) == 0 || keys.Compare(samples, int(row), samples, int(bounds[len(bounds)-1])) > 0) {
			bounds, goal = append(bounds, row), goal+step
		}
	}
	return bounds
}
