package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/bench"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/skewgen"
)

func newSkewCommand() *cobra.Command {
	var (
		flags benchFlags
		rows  int64
		names []string
		dir   string
		list  bool
	)
	cmd := &cobra.Command{
		Use:   "skew",
		Short: "Measure what AQE does about skewed data",
		Long: `Run workloads with skewed keys, with adaptive execution on and off, and compare their answers.
Beside wall time it shows the largest task, and the makespan simulated for larger clusters.`,
		Example: `  aqebench skew --list
  aqebench skew --workloads hot-key,uniform
  aqebench skew --rows 10000000 --ablate --out run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workloads, err := skewgen.Workloads(rows, distinct(names)...)
			if err != nil {
				return usageError{err}
			}
			if list {
				_, err := io.WriteString(cmd.OutOrStdout(), bench.WorkloadsTable(workloads))
				return err
			}
			return flags.run(cmd, func(settings map[string]string) (bench.Suite, error) {
				cases, err := bench.SkewCases(cmd.Context(), dir, rows, workloads, skewgen.Options{
					Threads: flags.threads, Progress: terminal.Progress(cmd.ErrOrStderr(), "generating skewed tables"),
				})
				if err == nil {
					_, err = io.WriteString(cmd.OutOrStdout(), bench.Thresholds(rows, workloads, settings))
				}
				return bench.Suite{Name: fmt.Sprint("skew-", rows), Cases: cases}, err
			}, bench.StragglersTable)
		},
	}
	flags.addTo(cmd)
	cmd.Flags().Int64Var(&rows, "rows", 1<<20, "rows in the large table; the thresholds scale with it")
	cmd.Flags().StringSliceVar(&names, "workloads", nil, "run only these workloads")
	cmd.Flags().StringVar(&dir, "data", "", "keep the generated tables in `DIR`, such as one that a cluster can read, instead of the cache")
	cmd.Flags().BoolVar(&list, "list", false, "describe the workloads instead of running them")
	return cmd
}
