package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/bench"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

// benchFlags are the flags that tpch and skew share.
type benchFlags struct {
	engineFlags
	aqe    []string
	runs   int
	ablate bool
	out    string
}

func (f *benchFlags) addTo(cmd *cobra.Command) {
	f.engineFlags.addTo(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.aqe, "aqe", []string{"on", "off"}, "run with adaptive execution on, off or both")
	flags.IntVar(&f.runs, "runs", 3, "timed runs of each query, after one to warm up")
	flags.BoolVar(&f.ablate, "ablate", false, "also switch off each rule that fired, one at a time, and show what it earns")
	flags.StringVar(&f.out, "out", "", "write the run record and profiles into `DIR`")
}

func (f *benchFlags) variants() (variants []bench.Variant, err error) {
	on, off := slices.Contains(f.aqe, "on"), slices.Contains(f.aqe, "off")
	switch {
	case len(f.aqe) == 0 || slices.ContainsFunc(f.aqe, func(state string) bool { return state != "on" && state != "off" }):
		return nil, usageErrorf("--aqe takes on, off or on,off")
	case f.ablate && !on:
		return nil, usageErrorf("--ablate needs --aqe on")
	case f.runs < 1:
		return nil, usageErrorf("--runs is %d; it must be at least 1", f.runs)
	}
	if on {
		variants = append(variants, bench.AQE(true))
	}
	if off {
		variants = append(variants, bench.AQE(false))
	}
	if f.ablate {
		variants = append(variants, bench.Ablations()...)
	}
	return variants, nil
}

// run checks the flags, then has prepare make the suite, runs it and prints a table of the cases that finished.
func (f *benchFlags) run(cmd *cobra.Command, prepare func(settings map[string]string) (bench.Suite, error), table func(*results.Run) string) (err error) {
	variants, err := f.variants()
	if err != nil {
		return err
	}
	engine, settings, err := f.open(cmd)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	if err := prepareOut(f.out); err != nil {
		return err
	}
	suite, err := prepare(settings)
	if err != nil {
		return err
	}
	suite.Variants = variants
	run, profiles, failure := bench.Run(cmd.Context(), engine, suite, bench.Options{
		Runs: f.runs, Settings: settings, Threads: f.threads, Profile: f.out != "",
		Progress: terminal.Progress(cmd.ErrOrStderr(), "running "+suite.Name),
	})
	if len(run.Cases) == 0 {
		return failure
	}
	if f.out != "" {
		failure = errors.Join(failure, results.Write(f.out, run, profiles))
	}
	text := table(run)
	if f.ablate {
		text += "\n" + bench.AblationTable(run)
	}
	if failure == nil {
		text += bench.Verdict(suite) + "\n"
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), text); err != nil {
		return errors.Join(failure, fmt.Errorf("printing the table: %w", err))
	}
	return failure
}

// prepareOut makes the run folder, if one is named, so that a bad path is found before the run and not after it.
func prepareOut(dir string) error {
	if dir == "" {
		return nil
	}
	return os.MkdirAll(dir, 0o777)
}

// distinct returns a flag's values without repeats, in their order.
func distinct[T comparable](values []T) (unique []T) {
	for _, value := range values {
		if !slices.Contains(unique, value) {
			unique = append(unique, value)
		}
	}
	return unique
}
