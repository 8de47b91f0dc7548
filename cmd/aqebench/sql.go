package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

func newSQLCommand() *cobra.Command {
	var (
		engines    engineFlags
		data       dataFlags
		source     scriptFlags
		stream     streamFlags
		shell      terminal.Shell
		stageOrder string
	)
	cmd := &cobra.Command{
		Use:   "sql [-e SQL | -f FILE]",
		Short: "Run SQL, and show what adaptive execution did and why",
		Long: `Run statements separated by semicolons and print each query's result.
Plans and reasons follow the rows. With --format csv they go to standard error; with --format json they are fields.
With --engine local,spark the script runs on both, and their rows and plans are compared.`,
		Example: `  aqebench sql -e 'select id % 3 as k, count(*) from range(1000) group by k' --side-by-side
  aqebench sql -f report.sql --data warehouse --why
  aqebench sql -e 'select count(*) from t' --table t=events.parquet --format json
  aqebench sql -e 'select * from clicks join sales using (key)' --data warehouse --stream clicks=inbox --files-per-batch 1`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageErrorf("unexpected %q: give SQL, in quotes, after -e, or a file after -f", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if shell.MaxRows < 0 || shell.StageOrders < 1 {
				return usageErrorf("--max-rows must be at least 0, and --max-stage-orders at least 1")
			}
			if stageOrder != "all" {
				shell.StageOrders = 0
			}
			if shell.Stream, err = stream.parse(); err != nil {
				return err
			}
			if shell.Stream != nil && (engines.engine != results.LocalEngine || shell.StageOrders > 0) {
				return usageErrorf("--stream needs --engine local and --stage-order fixed")
			}
			script, err := source.read(cmd)
			if err != nil {
				return err
			}
			shell.Out, shell.Err = cmd.OutOrStdout(), cmd.ErrOrStderr()
			if engines.engine == bothEngines {
				return compareEngines(cmd, &engines, &data, &shell, script)
			}
			engine, settings, err := engines.open(cmd)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, engine.Close()) }()
			setup, err := data.setup(settings)
			if err != nil {
				return err
			}
			return shell.Run(cmd.Context(), engine, setup, script)
		},
	}
	source.addTo(cmd)
	data.addTo(cmd)
	stream.addTo(cmd)
	engines.addTo(cmd)
	addChoice(cmd, &shell.Format, "format", "how to print results", terminal.FormatTable, terminal.FormatCSV, terminal.FormatJSON)
	addChoice(cmd, &stageOrder, "stage-order", "all lists each final plan that another order of finishing stages reaches", "fixed", "all")
	flags := cmd.Flags()
	flags.IntVar(&shell.StageOrders, "max-stage-orders", terminal.DefaultStageOrders, "the most orders that --stage-order all tries")
	flags.IntVar(&shell.MaxRows, "max-rows", 10_000, "the most rows that --format table shows")
	flags.BoolVar(&shell.Why, "why", false, "give each rule's decision, its numbers and the setting that would flip it")
	flags.BoolVar(&shell.Plan, "plan", false, "print the final and initial plans as Spark does")
	flags.BoolVar(&shell.SideBySide, "side-by-side", false, "print the initial and final plans side by side, with the changes marked")
	flags.BoolVar(&shell.Steps, "steps", false, "print each re-plan as it happens")
	return cmd
}

// streamFlags make a script's last query a streaming one.
type streamFlags struct {
	pair   string
	stream backend.Stream
}

func (f *streamFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.pair, "stream", "", "run the last query on each micro-batch of a folder's files, as `NAME=DIR`")
	flags.IntVar(&f.stream.MaxFiles, "files-per-batch", 0, "the most files in a micro-batch (default: all that are new)")
	flags.DurationVar(&f.stream.Poll, "poll", 0, "look for new files this often, as in 2s, until interrupted (default: stop after those that are there)")
}

// parse returns nil if there is no stream.
func (f *streamFlags) parse() (*backend.Stream, error) {
	stream := f.stream
	stream.Name, stream.Dir, _ = strings.Cut(f.pair, "=")
	switch {
	case f.pair == "" && stream == backend.Stream{}:
		return nil, nil
	case stream.Name == "" || stream.Dir == "":
		return nil, usageErrorf("give the stream as --stream NAME=DIR")
	case stream.MaxFiles < 0 || stream.Poll < 0:
		return nil, usageErrorf("--files-per-batch and --poll cannot be negative")
	}
	return &stream, nil
}
