// Package tune searches the AQE settings for a script.
//
// It runs the script once, and then takes the measured shuffle sizes through the rules again under other settings.
// Only settings that lead to a shuffle which no run has measured cost another run.
// The search steps greedily, drops each setting that earns too little, and confirms the rest by running.
package tune

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

const (
	// worthASetting is the share of the cost that one more setting must save.
	worthASetting = 0.03
	// leastSaving is the work that it must save where no key is hot. Less is lost in the noise of starting a stage.
	leastSaving = 8 * taskWork
	// worthAdvice is the share that all the settings together must save.
	worthAdvice = 0.10
	mostSteps   = 5
)

// Options say what to tune.
type Options struct {
	Script string
	// Slots is the number of tasks that the cluster runs at once.
	Slots int
	// Engine must be one whose results can be replayed.
	Engine backend.Engine
	// Setup holds the user's tables and settings. Unless it says otherwise, the default parallelism is Slots, as on a cluster.
	Setup backend.Setup
	// OnRun, if set, is told of each execution of the script before it starts.
	OnRun func(changes map[string]string)
}

// Advice is the outcome of a search.
type Advice struct {
	Slots int `json:"slots"`
	// Settings is empty if nothing helps, and After is then Before.
	Settings map[string]string `json:"settings"`
	Effects  []Effect          `json:"effects"`
	Before   Forecast          `json:"before"`
	After    Forecast          `json:"after"`
	Warnings []string          `json:"warnings,omitempty"`
	// Obstacles are what the rules could not mend under the advised settings, each with its remedy.
	Obstacles []string `json:"obstacles,omitempty"`
	Runs      int      `json:"runs"`
	Replays   int      `json:"replays"`
}

// Effect is what one of the advised settings contributes.
type Effect struct {
	Key string `json:"key"`
	Was string `json:"was"`
	// These are forecast with all the other settings changed, but not this one. They are 0 if finding out would have cost too many runs.
	MakespanWithout     time.Duration `json:"makespan_without_ns"`
	LargestBytesWithout int64         `json:"largest_task_bytes_without"`
}

// Search finds the fewest settings that help.
func Search(ctx context.Context, opts Options) (*Advice, error) {
	opts.Setup.Settings = backend.Merge(changes{conf.DefaultParallelism.Key: strconv.Itoa(opts.Slots)}, opts.Setup.Settings)
	l := &laboratory{Options: opts, tried: map[string]*trial{}}
	first, err := l.execute(ctx, nil)
	if err != nil {
		return nil, err
	}
	if len(first.queries) == 0 {
		return nil, errors.New("there is no query to tune")
	}
	before := l.priceRun(first)
	l.before, l.tried[""] = before, before
	l.skewed = slices.ContainsFunc(before.records, func(q results.Query) bool { return hasHotKey(&q, before.forecast.LargestBytes) })

	best, err := l.descend(ctx, before)
	if err != nil {
		return nil, err
	}
	// A replay keeps each shuffle's map tasks, which a run may not, so the numbers given are a run's.
	if best, err = l.confirm(ctx, best); err != nil {
		return nil, err
	}
	if l.cost(best) > (1-worthAdvice)*l.cost(before) {
		best = before
	}
	return l.advise(ctx, before, best)
}

// descend takes the best step for as long as one pays.
func (l *laboratory) descend(ctx context.Context, current *trial) (*trial, error) {
	// With AQE off no rule can be tried, so the search starts with it on even where that alone gains nothing.
	if slices.ContainsFunc(current.records, func(q results.Query) bool { return !conf.Adaptive.Get(settingsOf(q)) }) {
		var err error
		if current, err = l.try(ctx, changes{conf.Adaptive.Key: "true"}); err != nil {
			return nil, err
		}
	}
	for range mostSteps {
		best := current
		for _, move := range moves(current, l.Slots) {
			t, err := l.try(ctx, backend.Merge(current.changes, move))
			if err != nil {
				return nil, err
			}
			if t != nil && l.score(t) < l.score(best) {
				best = t
			}
		}
		if best == current {
			break
		}
		var err error
		if current, err = l.prune(ctx, best); err != nil {
			return nil, err
		}
	}
	return current, nil
}

// cost ranks trials. With a hot key the longest task counts beside the makespan, since it is the one that spills or fails as data grows.
// A makespan beyond the user's counts twice, so that little time is given up for that.
func (l *laboratory) cost(t *trial) float64 {
	cost := t.forecast.Makespan + max(t.forecast.Makespan-l.before.forecast.Makespan, 0)
	if l.skewed {
		cost += t.forecast.Largest
	}
	return float64(cost)
}

// score is a trial's cost, raised for each setting that it changes.
func (l *laboratory) score(t *trial) float64 {
	price := worthASetting * l.cost(t)
	if !l.skewed {
		price = max(price, leastSaving)
	}
	return l.cost(t) + price*float64(len(t.changes))
}

// prune drops each setting that does not earn its place.
func (l *laboratory) prune(ctx context.Context, t *trial) (*trial, error) {
	for _, key := range slices.Sorted(maps.Keys(t.changes)) {
		lesser, err := l.without(ctx, t, key)
		if err != nil {
			return nil, err
		}
		if lesser != nil && l.score(lesser) <= l.score(t) {
			t = lesser
		}
	}
	return t, nil
}

func (l *laboratory) without(ctx context.Context, t *trial, key string) (*trial, error) {
	fewer := maps.Clone(t.changes)
	delete(fewer, key)
	return l.try(ctx, fewer)
}

func (l *laboratory) confirm(ctx context.Context, t *trial) (*trial, error) {
	for _, r := range l.runs {
		if maps.Equal(r.changes, t.changes) {
			return l.priceRun(r), nil
		}
	}
	r, err := l.execute(ctx, t.changes)
	if err != nil {
		return nil, err
	}
	return l.priceRun(r), nil
}

func (l *laboratory) advise(ctx context.Context, before, after *trial) (*Advice, error) {
	pace := l.pace()
	advice := &Advice{Slots: l.Slots, Settings: backend.Merge(after.changes), Effects: []Effect{}, Before: before.forecast.at(pace), After: after.forecast.at(pace)}
	own := settingsOf(before.records[len(before.records)-1])
	for _, key := range slices.Sorted(maps.Keys(after.changes)) {
		effect := Effect{Key: key, Was: valueOf(own, key)}
		if lesser, err := l.without(ctx, after, key); err != nil {
			return nil, err
		} else if lesser != nil {
			effect.MakespanWithout, effect.LargestBytesWithout = lesser.forecast.at(pace).Makespan, lesser.forecast.LargestBytes
		}
		advice.Effects = append(advice.Effects, effect)
	}
	if after.forecast.LargestBytes > before.forecast.LargestBytes {
		advice.Warnings = append(advice.Warnings, "the largest task grows, and needs more memory; check that it does not spill")
	}
	for _, statement := range sql.Split(l.Script) {
		if key := keySetBy(statement); after.changes[key] != "" {
			advice.Warnings = append(advice.Warnings, "the script sets "+key+" itself, which overrides --conf; change it there")
		}
	}
	for _, record := range after.records {
		for _, d := range record.Decisions {
			if !d.Fired && d.Remedy != "" && len(d.Flip) == 0 {
				advice.Obstacles = append(advice.Obstacles, d.Reason+". Remedy: "+d.Remedy)
			}
		}
	}
	advice.Runs, advice.Replays = len(l.runs), l.replays
	return advice, nil
}
