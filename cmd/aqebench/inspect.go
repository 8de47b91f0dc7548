package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/inspect"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

func newInspectCommand() *cobra.Command {
	var (
		format, out string
		queries     []int64
	)
	cmd := &cobra.Command{
		Use:   "inspect EVENTLOG",
		Short: "Explain what adaptive execution did, and did not do, in a Spark event log",
		Long: `Read an event log of Spark 3 or 4: a file or a rolling folder, plain, zstd or gzip, finished or cut off.
Print each query's plans and what AQE did, then the findings by time lost, each with its cause and what to change.`,
		Example: `  aqebench inspect /var/log/spark/eventlog_v2_app-20260101120000-0001
  aqebench inspect application_1.zstd --queries 12 --format json
  aqebench inspect application_1.zstd --out run && aqebench report run --out run.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := inspect.Log(cmd.Context(), args[0], out != "")
			if err != nil {
				return err
			}
			for _, warning := range report.Application.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
			}
			if len(queries) > 0 {
				if err := report.Only(queries); err != nil {
					return err
				}
			}
			if out != "" {
				if err := results.Write(out, report.Run(), results.Profiles{}); err != nil {
					return err
				}
			}
			if format == terminal.FormatJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), report.Text(terminal.ScreenOf(cmd.OutOrStdout())))
			return err
		},
	}
	addChoice(cmd, &format, "format", "how to print the report", terminal.FormatTable, terminal.FormatJSON)
	cmd.Flags().StringVar(&out, "out", "", "write a run record into `DIR`, for report and compare")
	cmd.Flags().Int64SliceVar(&queries, "queries", nil, "only the queries with these execution `IDS`")
	return cmd
}
