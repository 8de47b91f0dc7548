package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/sparkconnect"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

// bothEngines is the --engine of a sql command that compares the two.
const bothEngines = "local,spark"

// sparkFlags say where a Spark server is. Their defaults are read late, so that --help never shows a token.
type sparkFlags struct {
	remote, ui string
}

func (f *sparkFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.remote, "remote", "", "the Spark Connect server, as `sc://HOST:PORT` (default: $AQEBENCH_SPARK_REMOTE)")
	cmd.Flags().StringVar(&f.ui, "ui", "", "the `URL` of that server's web UI (default: $AQEBENCH_SPARK_UI, or else port 4040 of its host)")
}

func (f *engineFlags) openSpark(cmd *cobra.Command) (*sparkconnect.Engine, error) {
	remote, ui := f.spark.remote, f.spark.ui
	if remote == "" {
		remote, ui = os.Getenv("AQEBENCH_SPARK_REMOTE"), cmp.Or(ui, os.Getenv("AQEBENCH_SPARK_UI"))
	}
	if remote == "" {
		return nil, usageErrorf("--engine spark needs --remote sc://HOST:PORT")
	}
	if f.preset != conf.DefaultPreset {
		return nil, usageErrorf("--preset %s is for the local engine only", f.preset)
	}
	address, err := sparkconnect.ParseAddress(remote)
	if err != nil {
		return nil, usageErrorf("--remote: %w", err)
	}
	opts := sparkconnect.Options{Remote: address, UI: ui}
	if cmd.Name() == "sql" && f.engine != bothEngines {
		opts.WithoutUI = func(why error) {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: final plans and tasks are missing: %v\n", why)
		}
	}
	return sparkconnect.Connect(cmd.Context(), opts)
}

// compareEngines runs a script on the local engine and on Spark, under the same settings.
func compareEngines(cmd *cobra.Command, f *engineFlags, data *dataFlags, shell *terminal.Shell, script string) (err error) {
	if shell.Format != terminal.FormatTable {
		return usageErrorf("--engine %s prints only --format table", bothEngines)
	}
	settings, err := f.settings()
	if err != nil {
		return err
	}
	local, err := f.openNamed(cmd, results.LocalEngine, settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, local.Close()) }()
	spark, err := f.openSpark(cmd)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Close()) }()

	parallelism := map[string]string{conf.DefaultParallelism.Key: strconv.Itoa(conf.Defaults().Parallelism())}
	setup, err := data.setup(backend.Merge(parallelism, spark.Settings(), settings))
	if err != nil {
		return err
	}
	return shell.Compare(cmd.Context(), local, spark, setup, script)
}
