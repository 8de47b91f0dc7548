// Command peers times aqebench beside DuckDB and Spark, on the same files, with interleaved runs.
// It is a module of its own because DuckDB needs cgo.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/tpch"
)

//go:embed wide.sql
var wideQueries string

type options struct {
	data, suite, only, engines string
	remote, ui                 string
	command, copyAs, once      string
	scale                      float64
	runs, threads              int
	cpu, unchecked             bool
	profile                    string
}

func main() {
	var o options
	flag.StringVar(&o.data, "data", "", "folder with a Parquet or CSV file for each table (default: TPC-H, generated at -sf)")
	flag.Float64Var(&o.scale, "sf", 1, "scale of the generated tables")
	flag.StringVar(&o.copyAs, "copy-as", "", "have DuckDB write the tables again, as parquet or csv, and run on those files")
	flag.StringVar(&o.suite, "suite", "tpch", "tpch, wide (20 queries unlike TPC-H), or a file in the form of wide.sql")
	flag.StringVar(&o.only, "only", "", "regular expression on query names")
	flag.StringVar(&o.engines, "engines", "duckdb,max,default", "any of duckdb, spark, and aqebench's presets default and max; ratios are to the first")
	flag.StringVar(&o.remote, "remote", "", "Spark Connect server, as sc://HOST:PORT")
	flag.StringVar(&o.ui, "ui", "", "that server's web UI")
	flag.StringVar(&o.command, "command", "", "time whole processes that print CSV, with this aqebench binary, instead of the Go APIs")
	flag.IntVar(&o.runs, "runs", 5, "timed runs of each query, after one that checks its answer")
	flag.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads of each engine but Spark")
	flag.BoolVar(&o.cpu, "cpu", false, "measure processor time instead of elapsed time, which steadies the figures of a busy machine; not for Spark")
	flag.BoolVar(&o.unchecked, "unchecked", false, "warm up without comparing answers, which is slow for large ones")
	flag.StringVar(&o.profile, "profile", "", "write a CPU profile of all queries to this file")
	flag.StringVar(&o.once, "duckdb-once", "", "print one query's rows from DuckDB and exit: its side of -command")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if o.once != "" {
		return printFromDuckDB(ctx, o)
	}
	queries, err := load(o)
	if err != nil {
		return err
	}
	if o.data == "" {
		if o.data, err = (tpch.Data{Scale: o.scale}).Cached(ctx, nil); err != nil {
			return err
		}
	}
	if o.copyAs != "" {
		copies, err := os.MkdirTemp("", "aqebench-peers-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(copies) //nolint:errcheck // Only temporary files are left.
		if err := copyTables(ctx, o, copies); err != nil {
			return err
		}
		o.data = copies
	}
	names := strings.Split(o.engines, ",")
	engines := make([]peer, len(names))
	for i, name := range names {
		if engines[i], err = open(ctx, name, o); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}

	if o.profile != "" {
		file, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return compare(ctx, engines, names, queries, o)
}

// compare prints a line for each query, and the total of those that did not fail.
func compare(ctx context.Context, engines []peer, names []string, queries []tpch.Query, o options) error {
	printRow("query", names, func(i int) string { return names[i] + " ms" }, func(int) string { return "ratio" })
	totals := make([]time.Duration, len(names))
	var failures []error
	for _, q := range queries {
		medians, err := measure(ctx, engines, q, o)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			fmt.Printf("%-18s failed\n", q.Name)
			failures = append(failures, fmt.Errorf("%s: %w", q.Name, err))
			continue
		}
		for i, median := range medians {
			totals[i] += median
		}
		printTimes(q.Name, names, medians)
	}
	printTimes("total", names, totals)
	return errors.Join(failures...)
}

func load(o options) (queries []tpch.Query, err error) {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return nil, err
	}
	text := []byte(wideQueries)
	switch o.suite {
	case "tpch":
		text = nil
		queries, err = tpch.Queries()
	case "wide":
	default:
		text, err = os.ReadFile(o.suite)
	}
	for _, part := range strings.Split(string(text), "-- name: ")[1:] {
		name, query, _ := strings.Cut(part, "\n")
		queries = append(queries, tpch.Query{Name: strings.TrimSpace(name), SQL: strings.TrimRight(query, "; \r\n")})
	}
	if queries = slices.DeleteFunc(queries, func(q tpch.Query) bool { return !only.MatchString(q.Name) }); err == nil && len(queries) == 0 {
		err = errors.New("no query is selected")
	}
	return queries, err
}

// measure checks that the engines agree, which also warms them up, and then returns each one's median time.
func measure(ctx context.Context, engines []peer, q tpch.Query, o options) ([]time.Duration, error) {
	var first, got summary
	for i, e := range engines {
		var err error
		if o.unchecked {
			_, err = e.time(ctx, q.SQL)
		} else {
			got, err = e.answer(ctx, q.SQL)
		}
		if i == 0 {
			first = got
		}
		if err == nil && !got.agrees(first) {
			err = fmt.Errorf("the answer is %+v, but the first engine's is %+v", got, first)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.name, err)
		}
	}
	times := make([][]time.Duration, len(engines))
	for round := range max(o.runs, 1) {
		for turn := range engines {
			i := (turn + round) % len(engines)
			runtime.GC() // so that no engine pays for another's garbage
			took, err := engines[i].time(ctx, q.SQL)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", engines[i].name, err)
			}
			times[i] = append(times[i], took)
		}
	}
	medians := make([]time.Duration, len(engines))
	for i, samples := range times {
		slices.Sort(samples)
		medians[i] = samples[len(samples)/2]
	}
	return medians, nil
}

func printTimes(name string, engines []string, times []time.Duration) {
	printRow(name, engines,
		func(i int) string { return fmt.Sprintf("%.1f", times[i].Seconds()*1000) },
		func(i int) string { return fmt.Sprintf("%.3f", float64(times[i])/float64(times[0])) })
}

func printRow(name string, engines []string, value, ratio func(int) string) {
	fmt.Printf("%-18s %11s", name, value(0))
	for i := 1; i < len(engines); i++ {
		fmt.Printf(" %11s %6s", value(i), ratio(i))
	}
	fmt.Println()
}
