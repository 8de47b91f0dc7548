package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/ci"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/bench"
	"github.com/aqebench/aqebench/internal/suite"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

const (
	defaultRecordRuns = 6
	// recordedParallelism keeps a record's plans the same on every machine.
	recordedParallelism = "4"
	// racingRuns is how often the gate repeats a query on Spark, to see its other outcomes.
	racingRuns = 3
)

// suiteFlags say what record and compare run, and on which engine.
type suiteFlags struct {
	engineFlags
	file, data string
	// dataRoot is for the gate, which runs a suite file outside its work tree.
	dataRoot string
}

func (f *suiteFlags) addTo(cmd *cobra.Command) {
	f.engineFlags.addTo(cmd)
	cmd.Flags().StringVar(&f.file, "suite", "", "run the queries of a suite `FILE` instead of the built-in suite")
	cmd.Flags().StringVar(&f.data, "data", "", "a `DIR` of tables for the suite file, or in which to keep those of the built-in suite")
}

// with opens the engine and the suite for work.
func (f *suiteFlags) with(cmd *cobra.Command, work func(backend.Engine, bench.Suite, bench.Options) error) (err error) {
	engine, settings, err := f.open(cmd)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	var s bench.Suite
	if f.file != "" {
		s, err = suite.Read(f.file, f.dataRoot)
	} else {
		s, err = suite.Builtin(cmd.Context(), f.data, func(title string) func(done, total int64) { return terminal.Progress(cmd.ErrOrStderr(), title) })
	}
	if err != nil {
		return err
	}
	for i := range s.Cases {
		setup := &s.Cases[i].Setup
		if f.file != "" && f.data != "" {
			setup.Dirs = []string{f.data}
		}
		// A Spark server's parallelism is fixed when it starts.
		if engine.Name() == results.LocalEngine {
			setup.Settings = backend.Merge(map[string]string{conf.DefaultParallelism.Key: recordedParallelism}, setup.Settings)
		}
	}
	return work(engine, s, bench.Options{Settings: settings, Threads: f.threads})
}

// recordFlags are the flags of the commands that make a record.
type recordFlags struct {
	suiteFlags
	storeFlag
	runs int
}

func (f *recordFlags) addTo(cmd *cobra.Command) {
	f.suiteFlags.addTo(cmd)
	f.storeFlag.addTo(cmd)
	cmd.Flags().IntVar(&f.runs, "runs", defaultRecordRuns, "timed runs of each case, after one to warm up")
}

// record runs the suite into the folder out or, if that is empty, into the store.
// A run that fails is kept only in out: in the store it would pass for the commit's whole record.
func (f *recordFlags) record(cmd *cobra.Command, out string) (run *results.Run, err error) {
	if f.runs < 0 {
		return nil, usageErrorf("--runs is %d; it cannot be negative", f.runs)
	}
	err = f.with(cmd, func(engine backend.Engine, s bench.Suite, opts bench.Options) (failure error) {
		if err := prepareOut(out); err != nil {
			return err
		}
		opts.Runs, opts.Profile, opts.Progress = f.runs, true, terminal.Progress(cmd.ErrOrStderr(), "running "+s.Name)
		var profiles results.Profiles
		run, profiles, failure = bench.Run(cmd.Context(), engine, s, opts)
		switch {
		case len(run.Cases) == 0:
			return failure
		case out == "" && failure == nil:
			return f.store(cmd).Add(run, profiles)
		case out == "":
			if out, err = os.MkdirTemp("", "aqebench-unfinished-"); err != nil {
				return errors.Join(failure, err)
			}
		}
		run.Dir = out
		if err := results.Write(out, run, profiles); err != nil || failure == nil {
			return errors.Join(failure, err)
		}
		return fmt.Errorf("%w\nthe %d cases that finished are in %s", failure, len(run.Cases), out)
	})
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%sRecorded %d cases in %s\n", bench.TimesTable(run), len(run.Cases), run.Dir)
	return run, err
}

// storeFlag names the results store.
type storeFlag struct{ dir string }

func (f *storeFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "store", "", "the results store's `DIR` (default: .aqebench/results at the top of the repository)")
}

func (f *storeFlag) store(cmd *cobra.Command) results.Store {
	if f.dir != "" {
		return results.Store{Dir: f.dir}
	}
	return ci.DefaultStore(cmd.Context(), ".")
}

func newRecordCommand() *cobra.Command {
	var (
		flags recordFlags
		out   string
		serve bool
	)
	cmd := &cobra.Command{
		Use:   "record",
		Short: "Record a suite's plans, partitions, timings and profiles under this commit",
		Long: `Run a suite with adaptive execution on and off, and keep its plans, partition sizes, task times and profiles.
The built-in suite is small TPC-H and the skew workloads. A record also holds its timings in Go's benchmark format.
aqebench report draws a record, with why each rule fired or did not. docs/regressions.md has the format of a suite file.`,
		Example: `  aqebench record
  aqebench record --suite suite.yaml --out run
  aqebench record --conf spark.sql.adaptive.skewJoin.enabled=false --out no-split`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !serve {
				_, err := flags.record(cmd, out)
				return err
			}
			return flags.with(cmd, func(engine backend.Engine, s bench.Suite, opts bench.Options) error {
				if engine.Name() != results.LocalEngine {
					opts.Runs = racingRuns
				}
				sampler := suite.NewSampler(engine, s, opts)
				return errors.Join(ci.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), sampler), sampler.Close())
			})
		},
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write the record into `DIR` instead of the results store")
	cmd.MarkFlagsMutuallyExclusive("out", "store")
	cmd.Flags().BoolVar(&serve, "serve", false, "be a worker of aqebench compare")
	cmd.Flags().StringVar(&flags.dataRoot, "data-root", "", "where else a worker looks for the suite's data")
	cobra.CheckErr(errors.Join(cmd.Flags().MarkHidden("serve"), cmd.Flags().MarkHidden("data-root")))
	return cmd
}
