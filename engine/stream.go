package engine

import (
	"context"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// Stream is a table that arrives in micro-batches.
type Stream struct {
	name    string
	batches func(context.Context, source.Options) iter.Seq2[plan.Table, error]
}

// RecordStream is a stream with a micro-batch for each Arrow batch.
func RecordStream(name string, batches iter.Seq[arrow.RecordBatch]) Stream {
	return Stream{name, func(_ context.Context, options source.Options) iter.Seq2[plan.Table, error] {
		return func(yield func(plan.Table, error) bool) {
			for batch := range batches {
				if !yield(source.FromArrow(name, batch.Schema(), []arrow.RecordBatch{batch}, options)) {
					return
				}
			}
		}
	}}
}

// Trigger says how a folder's files make micro-batches.
type Trigger struct {
	// MaxFiles, if positive, is the most files in one micro-batch.
	MaxFiles int
	// Interval is how long to wait before looking for new files again. With 0 the stream ends when it has caught up.
	Interval time.Duration
}

// FolderStream is a stream of the Parquet or CSV files that appear in a folder, oldest first. Each is read once,
// so it must appear whole: write it elsewhere, or under a name that starts with a dot, and rename it.
func FolderStream(name, dir string, trigger Trigger) Stream {
	return Stream{name, func(ctx context.Context, options source.Options) iter.Seq2[plan.Table, error] {
		return func(yield func(plan.Table, error) bool) {
			seen := map[string]bool{}
			for {
				table, err := newFiles(name, dir, options, seen, trigger.MaxFiles)
				if table != nil || err != nil {
					if !yield(table, err) {
						return
					}
					continue
				}
				if trigger.Interval <= 0 {
					return
				}
				select {
				case <-time.After(trigger.Interval):
				case <-ctx.Done():
					yield(nil, ctx.Err())
					return
				}
			}
		}
	}}
}

// newFiles returns a table of the oldest files that have not been seen, or nil if there are none.
func newFiles(name, dir string, options source.Options, seen map[string]bool, limit int) (plan.Table, error) {
	files, err := source.List(dir)
	if files = slices.DeleteFunc(files, func(file string) bool { return seen[file] }); err != nil || len(files) == 0 {
		return nil, err
	}
	table, err := source.Open(name, dir, options)
	if err != nil {
		return nil, err
	}
	written := map[string]time.Time{}
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return nil, err
		}
		written[file] = info.ModTime()
	}
	slices.SortStableFunc(files, func(a, b string) int { return written[a].Compare(written[b]) })
	if limit > 0 {
		files = files[:min(limit, len(files))]
	}
	for _, file := range files {
		seen[file] = true
	}
	return source.WithFiles(table, files), nil
}

// Stream runs a stateless query on each micro-batch of a stream, which the query names like any table, and yields each result.
// Every micro-batch is planned afresh and gets AQE of its own. A query that would keep state between them is refused,
// since Spark gives it no AQE. The query is the script's last statement; any before it run once, before the stream exists.
func (s *Session) Stream(ctx context.Context, stream Stream, script string, options ...QueryOption) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		query := sql.Source{Text: script}
		for i, next := range sql.Split(script) {
			if i > 0 {
				if _, err := s.statement(ctx, query, nil); err != nil {
					yield(nil, err)
					return
				}
			}
			query = next
		}
		st, err := s.snapshot()
		if err != nil {
			yield(nil, err)
			return
		}
		for batch, err := range stream.batches(ctx, sourceOptions(st.settings, nil)) {
			var result *Result
			if err == nil {
				result, err = s.microBatch(ctx, stream.name, batch, query, options)
			}
			if !yield(result, err) || err != nil {
				return
			}
		}
	}
}

func (s *Session) microBatch(ctx context.Context, name string, batch plan.Table, query sql.Source, options []QueryOption) (result *Result, err error) {
	defer types.CatchPanic(&err)
	r, err := s.newRequest(query, options)
	if err != nil {
		return nil, err
	}
	q, isQuery := r.statement.(*sql.Query)
	if !isQuery {
		return nil, r.statement.Position().Unsupported("Streaming anything but a query")
	}
	r.catalog.pin(name, batch)
	if !conf.AdaptiveStreaming.Get(r.options.Settings) {
		if r.options.Settings, err = r.options.Settings.With(conf.Adaptive.Key, "false"); err != nil {
			return nil, err
		}
	}
	analyzed, optimized, err := r.logicalPlans(q)
	if err != nil {
		return nil, err
	}
	if err := checkStateless(analyzed, batch); err != nil {
		return nil, err
	}
	if result, err = r.run(ctx, markStreaming(optimized, batch), analyzed.Output); err != nil {
		return nil, err
	}
	r.stamp(result)
	return result, nil
}

func markStreaming(root *plan.Node, batch plan.Table) *plan.Node {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		scan, ok := plan.As[*plan.Scan](n)
		if !ok || scan.Table != batch {
			return n
		}
		marked := *scan
		marked.Streaming = true
		return n.WithOp(&marked)
	})
}
