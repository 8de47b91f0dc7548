package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aqebench/aqebench/ci"
	"github.com/aqebench/aqebench/results/report"
)

// gateFlags are the flags of the commands that apply the gate.
type gateFlags struct {
	suiteFlags
	gate                ci.Gate
	margin, leastEffect float64
	format, report      string
	// forWorkers names the flags that are handed on to "aqebench record".
	forWorkers []string
}

// addTo adds the flags. The first of the formats is the default.
func (f *gateFlags) addTo(cmd *cobra.Command, formats ...string) {
	f.suiteFlags.addTo(cmd)
	flags := cmd.Flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "suite" {
			f.forWorkers = append(f.forWorkers, flag.Name)
		}
	})
	addChoice(cmd, &f.format, "format", "how to print the comparison", formats...)
	flags.BoolVar(&f.gate.ExactOnly, "exact", false, "apply only the exact gate")
	flags.Float64Var(&f.margin, "margin", 100*ci.DefaultMargin, "the `PERCENT` by which a count or size may grow")
	flags.Float64Var(&f.leastEffect, "least-effect", 100*ci.DefaultLeastEffect, "the `PERCENT` of growth in time or allocation from which it can fail")
	flags.StringVar(&f.gate.Baseline, "baseline", ci.DefaultBaseline, "the `DIR` of the committed baseline")
	flags.StringVar(&f.report, "report", "", "also write an HTML report to `FILE`")
}

func (f *gateFlags) newGate(cmd *cobra.Command) (*ci.Gate, error) {
	if valid := f.margin >= 0 && f.leastEffect > 0; !valid {
		return nil, usageErrorf("--margin must be at least 0, and --least-effect more than 0")
	}
	if _, err := f.settings(); err != nil {
		return nil, err
	}
	gate := f.gate
	gate.Suite, gate.Margin, gate.LeastEffect, gate.Log = f.file, f.margin/100, f.leastEffect/100, cmd.ErrOrStderr()
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(f.forWorkers, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			gate.Args = append(gate.Args, "--"+flag.Name+"="+value)
		}
	})
	var dirErr, executableErr error
	gate.Dir, dirErr = os.Getwd()
	gate.Executable, executableErr = os.Executable()
	return &gate, errors.Join(dirErr, executableErr)
}

// finish prints a comparison, writes its report on top of page if one was asked for, and fails if the gate did.
func (f *gateFlags) finish(cmd *cobra.Command, c *ci.Comparison, page report.Report) (err error) {
	switch out := cmd.OutOrStdout(); f.format {
	case "json":
		err = json.NewEncoder(out).Encode(c)
	case "markdown":
		_, err = io.WriteString(out, c.Markdown())
	default:
		_, err = io.WriteString(out, c.Table())
	}
	if f.report != "" {
		page.Runs = slices.Clone(c.Runs)
		slices.Reverse(page.Runs)
		err = errors.Join(err, writeReport(cmd, page, f.report))
	}
	if !c.Passed {
		err = errors.Join(err, errors.New("the gate failed"))
	}
	return err
}

func newCompareCommand() *cobra.Command {
	var flags gateFlags
	cmd := &cobra.Command{
		Use:   "compare OLD [NEW]",
		Short: "Fail if NEW has regressed from OLD",
		Long: `Compare two run folders, baselines or git revisions. Without NEW, the working tree is run.

The exact gate fails on a different answer, a rule that no longer fires, or a count or size that grew past the margin.
The time gate runs two revisions in turns, and fails only on a slowdown that fresh processes confirm.
Timings in run folders are shown, and never fail.
To run your own queries, give --suite every time. "compare results/baseline --accept" also writes the first baseline.`,
		Example: `  aqebench compare main HEAD
  aqebench compare main HEAD --suite suite.yaml --format markdown
  aqebench compare before after
  aqebench compare results/baseline --suite suite.yaml --accept`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "") {
				return usageErrorf("an argument is empty; OLD and NEW are run folders or git revisions")
			}
			gate, err := flags.newGate(cmd)
			if err != nil {
				return err
			}
			c, err := gate.Compare(cmd.Context(), args[0], append(args, "")[1])
			if err != nil {
				return err
			}
			return flags.finish(cmd, c, report.Report{})
		},
	}
	flags.addTo(cmd, "table", "markdown", "json")
	cmd.Flags().BoolVar(&flags.gate.Accept, "accept", false, "accept the changes by writing NEW as the baseline, for you to commit")
	return cmd
}
