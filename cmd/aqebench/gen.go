package main

import (
	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/skewgen"
	"github.com/aqebench/aqebench/tpch"
)

func newGenCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "gen tpch|skew --out DIR",
		Short: "Generate data as Parquet",
		Long: `Generate data as Parquet files that Spark and DuckDB read too. The files appear all at once or not at all.
DIR must be new, empty, or the result of an earlier gen, which is replaced.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usageErrorf("say what to generate: tpch or skew") },
	}
	cmd.AddCommand(newGenTPCHCommand(&out), newGenSkewCommand(&out))
	cmd.Example = examplesOf(cmd.Commands())
	for _, sub := range cmd.Commands() {
		sub.Flags().StringVar(&out, "out", "", "the `DIR` to write")
		cobra.CheckErr(sub.MarkFlagRequired("out"))
	}
	return cmd
}

func newGenTPCHCommand(out *string) *cobra.Command {
	var data tpch.Data
	cmd := &cobra.Command{
		Use:     "tpch --out DIR",
		Short:   "Generate the eight TPC-H tables",
		Example: "  aqebench gen tpch --sf 0.1 --skew 1.2 --out tpch-skewed",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := data.Validate(); err != nil {
				return usageError{err}
			}
			return data.Write(cmd.Context(), *out, terminal.Progress(cmd.ErrOrStderr(), "generating "+data.Name()))
		},
	}
	addTPCHDataFlags(cmd, &data)
	return cmd
}

func newGenSkewCommand(out *string) *cobra.Command {
	var table skewgen.Table
	var opts skewgen.Options
	cmd := &cobra.Command{
		Use:     "skew --out DIR",
		Short:   "Generate one table with skewed keys",
		Long:    "Generate a table with the columns id, key, value and, with --width, payload. The same flags give the same files at any thread count.",
		Example: "  aqebench gen skew --rows 1000000 --hot-share 0.8 --files 8 --out data/sales",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := table.Validate(); err != nil {
				return usageError{err}
			}
			opts.Progress = terminal.Progress(cmd.ErrOrStderr(), "generating "+*out)
			return table.Write(cmd.Context(), *out, opts)
		},
	}
	cmd.Flags().AddFlagSet(table.Flags())
	cmd.Flags().IntVar(&opts.Threads, "threads", 0, "files to write at once (default: every core)")
	return cmd
}
