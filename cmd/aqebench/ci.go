package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/ci"
	"github.com/aqebench/aqebench/internal/suite"
	"github.com/aqebench/aqebench/results"
)

// branchFlags name the results branch.
type branchFlags struct{ remote, name string }

func (f *branchFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.remote, "git-remote", "origin", "the git remote that holds the results branch")
	cmd.Flags().StringVar(&f.name, "branch", "aqebench-results", "the results branch")
}

func (f *branchFlags) open(cmd *cobra.Command, local results.Store) (*ci.Branch, error) {
	return ci.OpenBranch(cmd.Context(), ".", f.remote, f.name, local)
}

func newCICommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Keep a record of every commit in a git branch, and gate pull requests",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usageErrorf("choose from record, compare, pull") },
	}
	cmd.AddCommand(newCIRecordCommand(), newCICompareCommand(), newCIPullCommand())
	cmd.Example = examplesOf(cmd.Commands())
	return cmd
}

func newCIRecordCommand() *cobra.Command {
	var (
		flags        recordFlags
		branch       branchFlags
		keepProfiles int
		reportFile   string
	)
	cmd := &cobra.Command{
		Use:     "record",
		Short:   "Record this commit and push the record to the results branch",
		Example: "  aqebench ci record --suite suite.yaml --report report.html",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store := flags.store(cmd)
			history, err := branch.open(cmd, store)
			if err != nil {
				return err
			}
			run, err := flags.record(cmd, "")
			if err != nil {
				return err
			}
			refusal := history.Push(cmd.Context(), run, keepProfiles)
			if reportFile == "" {
				return refusal
			}
			page, err := loadStore(store)
			page.Runs = []*results.Run{run}
			return errors.Join(refusal, err, writeReport(cmd, page, reportFile))
		},
	}
	flags.addTo(cmd)
	branch.addTo(cmd)
	cmd.Flags().IntVar(&keepProfiles, "keep-profiles", 20, "how many of the latest commits keep their profiles")
	cmd.Flags().StringVar(&reportFile, "report", "", "also write an HTML report, with the history, to `FILE`")
	return cmd
}

func newCICompareCommand() *cobra.Command {
	var (
		flags  gateFlags
		store  storeFlag
		branch branchFlags
		base   string
	)
	cmd := &cobra.Command{
		Use:     "compare --base BRANCH",
		Short:   "Compare HEAD with its merge base, as for a pull request",
		Example: `  aqebench ci compare --base main --suite suite.yaml >> "$GITHUB_STEP_SUMMARY"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			gate, err := flags.newGate(cmd)
			if err != nil {
				return err
			}
			name := suite.BuiltinName
			if flags.file != "" {
				s, err := suite.Read(flags.file, "")
				if err != nil {
					return err
				}
				name = s.Name
			}
			history, err := branch.open(cmd, store.store(cmd))
			if err != nil {
				return err
			}
			c, err := gate.CheckPullRequest(cmd.Context(), history, base, name)
			if err != nil {
				return err
			}
			page, err := loadStore(store.store(cmd))
			return errors.Join(err, flags.finish(cmd, c, page))
		},
	}
	flags.addTo(cmd, "markdown", "table", "json")
	store.addTo(cmd)
	branch.addTo(cmd)
	cmd.Flags().StringVar(&base, "base", "", "the remote's `BRANCH` that the change is to be merged into")
	cobra.CheckErr(cmd.MarkFlagRequired("base"))
	return cmd
}

func newCIPullCommand() *cobra.Command {
	var (
		store  storeFlag
		branch branchFlags
	)
	cmd := &cobra.Command{
		Use:     "pull",
		Short:   "Copy the results branch into the local results store",
		Example: "  aqebench ci pull && aqebench report --out report.html",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			history, err := branch.open(cmd, store.store(cmd))
			if err != nil {
				return err
			}
			return history.Pull(cmd.Context())
		},
	}
	store.addTo(cmd)
	branch.addTo(cmd)
	return cmd
}
