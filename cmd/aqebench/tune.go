package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/internal/tune"
	"github.com/aqebench/aqebench/results"
)

func newTuneCommand() *cobra.Command {
	var (
		engines engineFlags
		data    dataFlags
		source  scriptFlags
		opts    tune.Options
		format  string
	)
	cmd := &cobra.Command{
		Use:   "tune [-e SQL | -f FILE]",
		Short: "Find the fewest AQE settings that help a query",
		Long: `Run a script on the local engine, replay its shuffle sizes through the rules under other settings,
and print the fewest --conf lines that help on the given number of task slots.
The script runs up to seven times, writes included.`,
		Example: `  aqebench tune -f report.sql --data warehouse --slots 64
  aqebench tune -f report.sql --data warehouse --properties-file spark-defaults.conf --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if opts.Slots < 1 || opts.Slots > conf.MaxPartitions {
				return usageErrorf("--slots is %d; it must be from 1 to %d", opts.Slots, conf.MaxPartitions)
			}
			if engines.engine != results.LocalEngine {
				return usageErrorf("tune needs the size of each shuffle block, which only --engine local gives")
			}
			if opts.Script, err = source.read(cmd); err != nil {
				return err
			}
			engine, settings, err := engines.open(cmd)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, engine.Close()) }()
			if opts.Setup, err = data.setup(settings); err != nil {
				return err
			}
			opts.Engine = engine
			opts.OnRun = func(changes map[string]string) {
				fmt.Fprintln(cmd.ErrOrStderr(), strings.Join(append([]string{"running the script"}, terminal.Settings(changes)...), " "))
			}
			advice, err := tune.Search(cmd.Context(), opts)
			if err != nil {
				return err
			}
			if format == terminal.FormatJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(advice)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), advice.Text())
			return err
		},
	}
	source.addTo(cmd)
	data.addTo(cmd)
	engines.addTo(cmd)
	addChoice(cmd, &format, "format", "how to print the advice", terminal.FormatTable, terminal.FormatJSON)
	cmd.Flags().IntVar(&opts.Slots, "slots", 16, "the tasks that the cluster runs at once: executors times cores")
	return cmd
}
