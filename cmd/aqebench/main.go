// Command aqebench runs SQL with Spark's adaptive query execution, says why it decided as it did,
// and tests and benchmarks those decisions. Run aqebench --help for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first Ctrl-C asks for a clean stop; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "aqebench",
		Short: "A reference engine for Spark's adaptive query execution, and the harness around it",
		Example: `  aqebench sql -e 'select id % 3 as k, count(*) from range(1000) group by k' --why
  aqebench tpch
  aqebench golden testdata/plans`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newSQLCommand(),
		newGoldenCommand(),
		newTPCHCommand(),
		newSkewCommand(),
		newGenCommand(),
		newInspectCommand(),
		newTuneCommand(),
		newRecordCommand(),
		newCompareCommand(),
		newReportCommand(),
		newCICommand(),
	)
	return root
}

func examplesOf(commands []*cobra.Command) string {
	var examples []string
	for _, cmd := range commands {
		examples = append(examples, cmd.Example)
	}
	return strings.Join(examples, "\n")
}

// run runs a command line and returns its exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	noteStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "aqebench: interrupted")
		return exitFailure
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "aqebench: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintf(stderr, "aqebench: %v\n", err)
	return exitFailure
}

// noteStart has every command set started when its work begins. Any error before that is cobra's, about usage.
func noteStart(cmd *cobra.Command, started *bool) {
	if work := cmd.RunE; work != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return work(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		noteStart(sub, started)
	}
}

// usageError is a fault in the command line that a command finds itself.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
