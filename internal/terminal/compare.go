package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results/plantext"
)

// Compare runs a script on two engines and prints, for each query, the first's rows and where the second differs.
// Different rows are an error. Different plans are only shown, because Spark's stages race.
func (s *Shell) Compare(ctx context.Context, a, b backend.Engine, setup backend.Setup, script string) (err error) {
	names := [2]string{a.Name(), b.Name()}
	var next [2]func() (*backend.Result, error, bool)
	for i, engine := range []backend.Engine{a, b} {
		session, openErr := setup.Open(ctx, engine)
		if openErr != nil {
			return fmt.Errorf("on %s: %w", names[i], openErr)
		}
		var stop func()
		next[i], stop = iter.Pull2(session.Run(ctx, script, backend.Options{}))
		defer func() {
			stop()
			err = errors.Join(err, session.Close())
		}()
	}
	different := 0
	for number := 1; ; number++ {
		first, firstErr, firstOK := next[0]()
		second, secondErr, secondOK := next[1]()
		switch {
		case firstErr != nil || secondErr != nil:
			return describeFailures(number, names, firstErr, secondErr)
		case firstOK != secondOK:
			return fmt.Errorf("only one engine gave a result number %d", number)
		case !firstOK && different > 0:
			return fmt.Errorf("%d of %d queries gave different rows", different, number-1)
		case !firstOK:
			return nil
		}
		if err := s.print(ctx, *first); err != nil {
			return err
		}
		rows, same := compareRows(names, first, second)
		if !same {
			different++
		}
		text := rows + s.comparePlans("initial", names, first.Query.InitialPlan, second.Query.InitialPlan) +
			s.comparePlans("final", names, first.Query.FinalPlan, second.Query.FinalPlan) +
			fmt.Sprintf("tasks: %d on %s, %d on %s\ntime: %s on %s, %s on %s\n",
				first.Query.Figures().Tasks, names[0], second.Query.Figures().Tasks, names[1],
				Duration(first.Query.Wall), names[0], Duration(second.Query.Wall), names[1])
		if _, err := io.WriteString(s.Out, Section(fmt.Sprintf("Query %d on %s and %s", number, names[0], names[1]), text)); err != nil {
			return err
		}
	}
}

func describeFailures(number int, names [2]string, first, second error) error {
	ours, _ := errors.AsType[*types.Error](first)
	theirs, _ := errors.AsType[*types.Error](second)
	switch {
	case ours != nil && theirs != nil && ours.Condition == theirs.Condition:
		return fmt.Errorf("both engines fail alike: %w", first)
	case first == nil:
		return fmt.Errorf("query %d fails only on %s: %w", number, names[1], second)
	case second == nil:
		return fmt.Errorf("query %d fails only on %s: %w", number, names[0], first)
	}
	return fmt.Errorf("query %d fails on %s: %w\nand differently on %s: %w", number, names[0], first, names[1], second)
}

func compareRows(names [2]string, first, second *backend.Result) (text string, same bool) {
	sameType := func(a, b backend.Column) bool { return a.Type == b.Type }
	if !slices.EqualFunc(first.Columns, second.Columns, sameType) {
		return fmt.Sprintf("columns differ: %v on %s, %v on %s\n", first.Columns, names[0], second.Columns, names[1]), false
	}
	ours, theirs := first.Answer(), second.Answer()
	if ours == theirs {
		return fmt.Sprintf("rows: the same %d\n", ours.Rows), true
	}
	// Each row counts up for the first engine and down for the second, so those that both gave cancel.
	surplus := map[string]int{}
	for i, result := range []*backend.Result{first, second} {
		for row := range result.Rows {
			surplus[strings.Join(Texts(row), " | ")] += 1 - 2*i
		}
	}
	var only [2][]string
	for row, count := range surplus {
		if count > 0 {
			only[0] = append(only[0], row)
		} else if count < 0 {
			only[1] = append(only[1], row)
		}
	}
	text = fmt.Sprintf("rows differ: %d on %s, %d on %s\n", ours.Rows, names[0], theirs.Rows, names[1])
	const shown = 5
	for i, rows := range only {
		slices.Sort(rows)
		for _, row := range rows[:min(len(rows), shown)] {
			text += fmt.Sprintf("  only on %s: %s\n", names[i], Printable(row))
		}
	}
	return text, false
}

func (s *Shell) comparePlans(which string, names [2]string, first, second string) string {
	if plantext.Shape(first) == plantext.Shape(second) {
		return which + " plans: the same shape\n"
	}
	return which + " plans differ:\n" + ScreenOf(s.Out).SideBySide(names[0], first, names[1], second)
}
