package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

// mostRuns bounds the executions of a search, the first included. One more confirms its result.
const mostRuns = 6

// changes are settings that differ from the user's.
type changes = map[string]string

// structuralKeys change what the first stages write, so no replay can stand in for a run.
func structuralKeys() []string {
	return []string{conf.Adaptive.Key, conf.ShufflePartitions.Key, conf.InitialPartitionNum.Key, conf.MinFileTasks.Key}
}

// run is one execution of the script.
type run struct {
	changes changes
	queries []*backend.Result
}

// trial is what some changes would do.
type trial struct {
	changes  changes
	forecast Forecast
	records  []results.Query
	// work is that of all its tasks.
	work time.Duration
}

// laboratory tries settings: by replay if some run has measured the shuffles that they lead to, and otherwise by running.
type laboratory struct {
	Options
	runs    []*run
	tried   map[string]*trial
	replays int
	// before is the script as the user has it, and skewed says that it has a hot key.
	before *trial
	skewed bool
}

// execute runs the script. It leaves out a SET of a changed key, which the user would have to change as well.
func (l *laboratory) execute(ctx context.Context, c changes) (r *run, err error) {
	if l.OnRun != nil {
		l.OnRun(c)
	}
	session, err := l.Setup.Open(ctx, l.Engine, c)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	script := l.Script
	if len(c) > 0 {
		var kept []string
		for _, statement := range sql.Split(script) {
			if c[keySetBy(statement)] == "" {
				kept = append(kept, statement.Text)
			}
		}
		script = strings.Join(kept, "\n;")
	}
	r = &run{changes: c}
	for result, err := range session.Run(ctx, script, backend.Options{}) {
		if err != nil {
			return nil, err
		}
		if len(result.Query.Stages) > 0 {
			r.queries = append(r.queries, result)
		}
	}
	if len(l.runs) > 0 && len(r.queries) != len(l.runs[0].queries) {
		return nil, fmt.Errorf("the script ran %d queries, but %d the first time", len(r.queries), len(l.runs[0].queries))
	}
	l.runs = append(l.runs, r)
	return r, nil
}

// keySetBy returns the key that a statement sets, if it is a SET.
func keySetBy(statement sql.Source) string {
	parsed, _ := sql.Parse(statement) // running the script reports any error
	if set, ok := parsed.(*sql.Set); ok && set.HasValue {
		return set.Key
	}
	return ""
}

func (l *laboratory) price(c changes, source *run, records []results.Query) *trial {
	t := &trial{changes: c, records: records}
	for i, record := range records {
		t.work += t.forecast.add(i+1, record, &source.queries[i].Query, l.Slots)
	}
	return t
}

func (l *laboratory) priceRun(r *run) *trial {
	var records []results.Query
	for _, result := range r.queries {
		records = append(records, result.Query)
	}
	return l.price(r.changes, r, records)
}

// pace is the time that a unit of work took in the first run, in nanoseconds.
func (l *laboratory) pace() float64 {
	var spent time.Duration
	for _, record := range l.before.records {
		for _, stage := range record.Stages {
			for _, task := range stage.Tasks {
				if !stage.Dropped {
					spent += task.Duration
				}
			}
		}
	}
	return float64(spent) / float64(max(l.before.work, 1))
}

// try returns nil for changes that would need a run when there is none left to spend.
func (l *laboratory) try(ctx context.Context, c changes) (*trial, error) {
	name := strings.Join(terminal.Settings(c), " ")
	if t := l.tried[name]; t != nil {
		return t, nil
	}
	for _, source := range l.runs {
		if slices.ContainsFunc(structuralKeys(), func(key string) bool { return c[key] != source.changes[key] }) {
			continue
		}
		records, err := l.replay(ctx, source, c)
		if errors.Is(err, aqe.ErrNotMeasured) {
			continue
		} else if err != nil {
			return nil, err
		}
		l.replays++
		l.tried[name] = l.price(c, source, records)
		return l.tried[name], nil
	}
	if len(l.runs) >= mostRuns {
		return nil, nil
	}
	r, err := l.execute(ctx, c)
	if err != nil {
		return nil, err
	}
	l.tried[name] = l.priceRun(r)
	return l.tried[name], nil
}

func (l *laboratory) replay(ctx context.Context, source *run, c changes) ([]results.Query, error) {
	records := make([]results.Query, len(source.queries))
	for i, result := range source.queries {
		// What the source run changed goes back to the user's value first.
		overrides, own := changes{}, settingsOf(l.runs[0].queries[i].Query)
		for key := range source.changes {
			if value := valueOf(own, key); value != "" {
				overrides[key] = value
			}
		}
		maps.Copy(overrides, c)
		var err error
		if records[i], err = result.Replay(ctx, overrides); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func settingsOf(q results.Query) *conf.Settings {
	settings, _, _ := conf.Defaults().WithAll(q.Settings) // the engine has accepted them
	return cmp.Or(settings, conf.Defaults())
}

// valueOf returns the value in force for a key, even if it comes from the setting that the key falls back to.
func valueOf(s *conf.Settings, key string) string {
	if text, ok := s.Text(key); ok {
		return text
	}
	switch key {
	case conf.AdvisoryPartitionSize.Key:
		return conf.SizeSetting(s.AdvisorySize())
	case conf.AdaptiveBroadcastSize.Key:
		return conf.SizeSetting(conf.BroadcastSize.Get(s))
	}
	return ""
}
