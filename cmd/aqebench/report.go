package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/internal/replace"
	"github.com/aqebench/aqebench/results"
	"github.com/aqebench/aqebench/results/report"
)

func newReportCommand() *cobra.Command {
	var (
		store storeFlag
		out   string
	)
	cmd := &cobra.Command{
		Use:   "report [RUN...] --out FILE.html",
		Short: "Draw runs and their history as one HTML file",
		Long: `Write one HTML file, which works offline, of plans, partition sizes, task timelines, decisions, hot functions and history.
A RUN is a run folder or a results store. With none, the repository's store is drawn.`,
		Example: `  aqebench report --out report.html
  aqebench report tpch-run skew-run --out report.html`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				page, err := loadStore(store.store(cmd))
				if err != nil {
					return err
				}
				return writeReport(cmd, page, out)
			}
			var dirs []string
			named := true
			for _, arg := range distinct(args) {
				if filepath.Base(arg) == results.RecordFile {
					arg = filepath.Dir(arg)
				}
				inside, _ := results.Store{Dir: arg}.Folders() // what is no store is reported as no run
				if _, err := os.Stat(filepath.Join(arg, results.RecordFile)); err == nil || len(inside) == 0 {
					dirs = append(dirs, arg)
				} else {
					dirs, named = append(dirs, inside...), false
				}
			}
			return writeReport(cmd, report.Load(dirs, named), out)
		},
	}
	store.addTo(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the HTML `FILE` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func loadStore(store results.Store) (report.Report, error) {
	dirs, err := store.Folders()
	return report.Load(dirs, false), err
}

// writeReport draws what could be read, and warns of the rest.
func writeReport(cmd *cobra.Command, page report.Report, path string) error {
	for _, problem := range page.Problems {
		fmt.Fprintln(cmd.ErrOrStderr(), "aqebench:", problem)
	}
	if len(page.Runs) == 0 && len(page.History) < 2 {
		return errors.New("there is no run to report: name a run folder, or make one with aqebench record")
	}
	html, err := page.HTML()
	if err != nil {
		return err
	}
	if err := replace.File(path, html); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "wrote", path)
	return nil
}
