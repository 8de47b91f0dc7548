package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/golden"
	"github.com/aqebench/aqebench/results"
)

const defaultGoldens = "testdata/plans"

func newGoldenCommand() *cobra.Command {
	var engines engineFlags
	var suite golden.Suite
	cmd := &cobra.Command{
		Use:   "golden [PATH...]",
		Short: "Check queries' plans against golden files",
		Long: `Run golden files, or the folders that hold them (default: ` + defaultGoldens + `), and show each difference.
A file's own settings override --conf. docs/goldens.md has the format.
With --engine spark, each case must also give the same rows there, and plans of the same shape.`,
		Example: `  aqebench golden testdata/plans
  aqebench golden my-goldens --rewrite
  aqebench golden testdata/plans --export cases`,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if len(paths) == 0 {
				paths = []string{defaultGoldens}
			}
			if suite.Rewrite && engines.engine != results.LocalEngine {
				return usageErrorf("--rewrite takes its output from the local engine; leave out --engine")
			}
			engine, settings, err := engines.open(cmd)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, engine.Close()) }()
			suite.Local, suite.Settings, suite.Out = engine, settings, cmd.OutOrStdout()
			if engine.Name() != results.LocalEngine {
				suite.Other = engine
				if suite.Local, err = engines.openLocal(cmd); err != nil {
					return err
				}
			}
			return suite.Run(cmd.Context(), paths)
		},
	}
	engines.addTo(cmd)
	cmd.Flags().BoolVar(&suite.Rewrite, "rewrite", false, "replace the expected output with the actual; expect= and expect-not= still fail")
	cmd.Flags().StringVar(&suite.ExportDir, "export", "", "write each case into `DIR` as Parquet, SQL and JSON, for another engine to run")
	cmd.Flags().StringVar(&suite.TempDir, "data", "", "keep the cases' tables in `DIR`, such as one that a cluster can read, while they run")
	return cmd
}
