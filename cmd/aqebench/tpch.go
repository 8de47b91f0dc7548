package main

import (
	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/bench"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/tpch"
)

func addTPCHDataFlags(cmd *cobra.Command, data *tpch.Data) {
	cmd.Flags().Float64Var(&data.Scale, "sf", 1, "scale factor, which may be a fraction; 1 is six million line items")
	cmd.Flags().Float64Var(&data.Skew, "skew", 0, "Zipf exponent of the foreign keys; 0 is the standard data")
}

func newTPCHCommand() *cobra.Command {
	var (
		flags   benchFlags
		data    tpch.Data
		dir     string
		numbers []int
	)
	cmd := &cobra.Command{
		Use:   "tpch",
		Short: "Time the 22 TPC-H queries with AQE on and off",
		Long: `Time the 22 TPC-H queries with adaptive execution on and off, and check their answers.
The data is generated on first use and cached. The workload is derived from TPC-H; this is no audited result.`,
		Example: `  aqebench tpch
  aqebench tpch --sf 0.1 --queries 3,5 --ablate
  aqebench tpch --data warehouse/tpch --out run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			queries, err := tpch.Queries(distinct(numbers)...)
			if err == nil {
				err = data.Validate()
			}
			if err != nil {
				return usageError{err}
			}
			return flags.run(cmd, func(map[string]string) (suite bench.Suite, err error) {
				if suite.Name = "tpch"; dir == "" {
					suite.Name = data.Name()
					dir, err = data.Cached(cmd.Context(), terminal.Progress(cmd.ErrOrStderr(), "generating "+data.Name()))
				}
				suite.Cases = bench.TPCHCases(dir, queries)
				return suite, err
			}, bench.TimesTable)
		},
	}
	flags.addTo(cmd)
	addTPCHDataFlags(cmd, &data)
	cmd.Flags().StringVar(&dir, "data", "", "use the TPC-H tables in `DIR` instead of generating them")
	cmd.Flags().IntSliceVar(&numbers, "queries", nil, "run only these queries, as in 1,5")
	cmd.MarkFlagsMutuallyExclusive("data", "sf")
	cmd.MarkFlagsMutuallyExclusive("data", "skew")
	return cmd
}
