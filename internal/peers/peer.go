package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/aqebench/aqebench/engine"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/sparkconnect"
)

// peer is an engine with the tables registered.
type peer struct {
	name   string
	answer func(ctx context.Context, query string) (summary, error)
	// time runs a query, planning included, until its whole result is in memory.
	time func(ctx context.Context, query string) (time.Duration, error)
}

func (o options) timed(run func(context.Context, string) error) func(context.Context, string) (time.Duration, error) {
	return func(ctx context.Context, query string) (time.Duration, error) {
		start, used := time.Now(), processorTime()
		err := run(ctx, query)
		if o.cpu {
			return processorTime() - used, err
		}
		return time.Since(start), err
	}
}

// processorTime returns what this process and its finished children have used.
func processorTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only on other arguments
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

func open(ctx context.Context, name string, o options) (p peer, err error) {
	var command []string
	switch threads := strconv.Itoa(o.threads); name {
	case "spark":
		return openSpark(ctx, o)
	case "duckdb":
		p, err = openDuckDB(ctx, o)
		command = []string{os.Args[0], "-data", o.data, "-threads", threads, "-duckdb-once"}
	default:
		preset := name
		if name == "default" {
			preset = conf.DefaultPreset
		}
		p, err = openOurs(preset, o)
		command = []string{o.command, "sql", "--preset", preset, "--data", o.data, "--threads", threads, "--format", "csv", "-e"}
	}
	if p.name = name; o.command != "" {
		p.time = o.timed(func(ctx context.Context, query string) error {
			return exec.CommandContext(ctx, command[0], append(command[1:], query)...).Run()
		})
	}
	return p, err
}

func openOurs(preset string, o options) (peer, error) {
	session, err := engine.Open(engine.Options{Preset: preset, Threads: o.threads, Settings: map[string]string{conf.DefaultParallelism.Key: strconv.Itoa(o.threads)}})
	if err != nil {
		return peer{}, err
	}
	return peer{
		answer: func(ctx context.Context, query string) (summary, error) {
			result, err := session.SQL(ctx, query)
			if err != nil {
				return summary{}, err
			}
			return summarize(result.Rows()), nil
		},
		time: o.timed(func(ctx context.Context, query string) error {
			result, err := session.SQL(ctx, query)
			if err == nil {
				result.Batches()
			}
			return err
		}),
	}, session.RegisterDir(o.data)
}

func openSpark(ctx context.Context, o options) (peer, error) {
	if o.remote == "" {
		return peer{}, errors.New("name a Spark Connect server with -remote")
	}
	address, err := sparkconnect.ParseAddress(o.remote)
	if err != nil {
		return peer{}, err
	}
	server, err := sparkconnect.Connect(ctx, sparkconnect.Options{Remote: address, UI: o.ui})
	if err != nil {
		return peer{}, err
	}
	session, err := backend.Setup{Dirs: []string{o.data}}.Open(ctx, server)
	return peer{
		name: "spark",
		answer: func(ctx context.Context, query string) (summary, error) {
			result, err := backend.Last(ctx, session, query, backend.Options{})
			if err != nil {
				return summary{}, err
			}
			return summarize(result.Rows), nil
		},
		// The record's time leaves out the calls that fetch Spark's plans and tasks afterwards.
		time: func(ctx context.Context, query string) (time.Duration, error) {
			result, err := backend.Last(ctx, session, query, backend.Options{})
			if err != nil {
				return 0, err
			}
			return result.Query.Wall, nil
		},
	}, err
}

// summary is an answer in a form that engines with different result types can agree on:
// for each column, the sum of its numbers, or else of its texts' bytes, with NULLs counted apart. A date counts as its midnight.
type summary struct {
	Rows, Nulls int
	Sums        []float64
}

func summarize(rows iter.Seq[[]*string]) summary {
	var s summary
	for row := range rows {
		if s.Rows++; s.Sums == nil {
			s.Sums = make([]float64, len(row))
		}
		for i, cell := range row {
			if cell == nil {
				s.Nulls++
			} else if number, err := strconv.ParseFloat(*cell, 64); err == nil {
				s.Sums[i] += number
			} else {
				for at, b := range []byte(strings.TrimSuffix(*cell, " 00:00:00")) {
					s.Sums[i] += float64((at + 1) * int(b))
				}
			}
		}
	}
	return s
}

// agrees allows for Spark's decimal division and averages, which round to six places where DuckDB's give doubles.
func (s summary) agrees(other summary) bool {
	return s.Rows == other.Rows && s.Nulls == other.Nulls && slices.EqualFunc(s.Sums, other.Sums, func(a, b float64) bool {
		return math.Abs(a-b) <= 1e-9*math.Abs(a)+1e-6*float64(s.Rows)
	})
}

func cellText(value any) *string {
	if value == nil {
		return nil
	}
	text := fmt.Sprint(value)
	if day, ok := value.(time.Time); ok {
		text = day.Format("2006-01-02 15:04:05.999999")
	}
	return &text
}
