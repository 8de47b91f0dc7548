package golden

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
	"github.com/aqebench/aqebench/results/plantext"
)

// maxShownRows keeps a golden short enough to be read.
const maxShownRows = 1000

// runCase is a run directive.
type runCase struct {
	sql      string
	settings map[string]string
	expect   expectations
	// wantError is the condition with which the query must fail.
	wantError string
	// write names the table that the query's rows are written to.
	write string
	// stream, if set, names the table whose files are the micro-batches.
	stream                            *backend.Stream
	rows, reads, why, steps, allOrder bool
}

func compileRun(args *arguments, input string) step {
	args.needInput(input, "the query")
	c := &runCase{
		sql: input, expect: args.expectations(), wantError: args.text("error"), write: args.name("write", false),
		rows: args.flag("rows"), reads: args.flag("reads"), why: args.flag("why"), steps: args.flag("steps"),
	}
	order := args.text("stage-order")
	if c.allOrder = order == "all"; !c.allOrder && order != "" && order != "fixed" {
		args.failf("stage-order is fixed or all, not %s", order)
	}
	if c.wantError != "" && len(c.expect.fire)+len(c.expect.notFire) > 0 {
		args.failf("a query that fails has no decisions for expect or expect-not to check")
	}
	if c.stream = args.stream(); c.stream != nil && (c.write != "" || c.steps || c.allOrder) {
		args.failf("stream goes with none of write, steps and stage-order")
	}
	c.settings = args.settings()
	return c.run
}

func isExplain(sql string) bool { return strings.HasPrefix(strings.ToUpper(sql), "EXPLAIN") }

// outcome is what a case gave on one engine.
type outcome struct {
	*backend.Result
	// answer is the result itself, or for a write the rows read back.
	answer *backend.Result
}

// execute runs the case. A write goes to a folder that ends in suffix.
func (c *runCase) execute(ctx context.Context, in *Interpreter, engine backend.Engine, settings map[string]string, opts backend.Options, suffix string) (outcome, error) {
	if opts.Stream = c.stream; c.write == "" {
		result, err := in.query(ctx, engine, settings, c.sql, opts)
		if err == nil && result == nil {
			err = errors.New("run needs a query; other statements belong in exec")
		}
		return outcome{result, result}, err
	}
	dir := in.pathOf(c.write) + suffix
	result, err := in.query(ctx, engine, settings, backend.Overwrite(dir, c.sql), opts)
	if err != nil {
		return outcome{}, err
	}
	written, err := backend.ReadBack(ctx, in.config.Local, dir, "SELECT * FROM written")
	return outcome{result, written}, err
}

func (c *runCase) run(ctx context.Context, in *Interpreter) (string, error) {
	settings := in.settingsWith(c.settings)
	if c.stream != nil {
		if err := in.prepareStream(c.stream); err != nil {
			return "", err
		}
	}
	if c.wantError != "" {
		return c.runFailing(ctx, in, settings)
	}
	if c.stream != nil {
		return c.runStream(ctx, in, settings)
	}
	if c.write != "" {
		if err := in.checkNew(c.write); err != nil {
			return "", err
		}
	}
	var mu sync.Mutex
	var steps []results.Step
	opts := backend.Options{StablePlans: true, HotKeys: c.why}
	if c.allOrder {
		opts.StageOrders = terminal.DefaultStageOrders
	}
	if c.steps {
		opts.OnStep = func(step results.Step) {
			mu.Lock()
			defer mu.Unlock()
			steps = append(steps, step)
		}
	}
	got, err := c.execute(ctx, in, in.config.Local, settings, opts, "")
	if err != nil {
		return "", err
	}
	got.Query.Steps = steps
	output, err := c.describe(ctx, in, got)
	if err == nil {
		err = errors.Join(c.expect.check(got.Query.Decisions), c.checkWithoutAQE(ctx, in, settings, got))
	}
	if err == nil && in.exportDir != "" && !isExplain(c.sql) {
		err = c.export(ctx, in, settings)
	}
	if err == nil && in.config.Other != nil {
		err = c.compareWithOther(ctx, in, settings)
	}
	if c.write != "" {
		in.definitions = append(in.definitions, definition{name: c.write, path: in.pathOf(c.write)})
	}
	return output, err
}

func (c *runCase) runFailing(ctx context.Context, in *Interpreter, settings map[string]string) (string, error) {
	fails := func(engine backend.Engine) (string, error) {
		_, err := c.execute(ctx, in, engine, settings, backend.Options{}, "")
		switch {
		case errors.Is(err, backend.ErrUnsupported):
			return "", err
		case err == nil:
			return "", fmt.Errorf("expected the error %s, but the query succeeded on %s", c.wantError, engine.Name())
		case !strings.Contains(err.Error(), "["+c.wantError+"]") && !strings.Contains(err.Error(), "["+c.wantError+"."):
			return "", fmt.Errorf("expected the error %s, but %s gave: %w", c.wantError, engine.Name(), err)
		}
		return err.Error(), nil
	}
	output, err := fails(in.config.Local)
	if err == nil && in.exportDir != "" && c.stream == nil {
		err = c.export(ctx, in, settings)
	}
	if err == nil && in.config.Other != nil {
		if c.write != "" && in.checkNew(c.write) != nil {
			// Spark empties the folder before it runs the query, which would take the table from the cases below.
			return output, fmt.Errorf("a failing write over a table is %w", backend.ErrUnsupported)
		}
		_, err = fails(in.config.Other)
	}
	return output, err
}

func (c *runCase) checkWithoutAQE(ctx context.Context, in *Interpreter, settings map[string]string, with outcome) error {
	if isExplain(c.sql) {
		return nil
	}
	without, err := c.execute(ctx, in, in.config.Local, withoutAQE(settings), backend.Options{}, ".off")
	if err != nil {
		return fmt.Errorf("with AQE off: %w", err)
	}
	return sameRows("AQE on", with.answer, "AQE off", without.answer)
}

func withoutAQE(settings map[string]string) map[string]string {
	return backend.Merge(settings, map[string]string{conf.Adaptive.Key: "false"})
}

func sameRows(aName string, a *backend.Result, bName string, b *backend.Result) error {
	if a.Answer() == b.Answer() {
		return nil
	}
	const shownLines = 40
	lines := strings.SplitAfter(diff(aName, rowLines(a, true), bName, rowLines(b, true)), "\n")
	return fmt.Errorf("%s and %s give different rows:\n%s", aName, bName, strings.Join(lines[:min(len(lines), shownLines)], ""))
}

// rowLines writes a header and a line for each row.
func rowLines(r *backend.Result, sorted bool) string {
	var header, lines []string
	for _, column := range r.Columns {
		header = append(header, column.Name)
	}
	line := func(values []string) string {
		return "| " + strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(strings.Join(values, " | ")) + " |\n"
	}
	for row := range r.Rows {
		lines = append(lines, line(terminal.Texts(row)))
	}
	if sorted {
		slices.Sort(lines)
	}
	return line(header) + strings.Join(lines, "")
}

// describe writes the output of a case.
func (c *runCase) describe(ctx context.Context, in *Interpreter, got outcome) (string, error) {
	q := &got.Query
	if isExplain(c.sql) {
		return terminal.Rows(got.Result, 1), nil
	}
	text := terminal.Section("Initial Plan", q.InitialPlan)
	for _, step := range q.Steps {
		text += terminal.Step(step)
	}
	if c.allOrder {
		text += terminal.FinalPlans(got.FinalPlans, got.AllOrders, terminal.DefaultStageOrders)
	} else {
		text += terminal.Section("Final Plan", q.FinalPlan)
	}
	if c.reads {
		text += terminal.Section("Reads", describeReads(terminal.AdaptiveShuffles(q)))
	}
	if c.why {
		text += c.expect.why(*q)
	}
	if c.write != "" {
		files, err := describeFiles(ctx, in.config.Local, in.pathOf(c.write))
		if err != nil {
			return "", err
		}
		text += terminal.Section("Files", files)
	}
	if c.rows {
		if count := got.answer.Answer().Rows; count > maxShownRows {
			return "", fmt.Errorf("rows shows at most %d, and the query gives %d", maxShownRows, count)
		}
		text += terminal.Section("Rows", rowLines(got.answer, !isOrdered(q.InitialPlan)))
	}
	return text, nil
}

// isOrdered reports whether a plan ends in a global sort, so that the order of its rows is part of the answer.
func isOrdered(plan string) bool {
	for node := range plantext.Parse(plan).All() {
		if node.Name != "Project" && node.Name != "AdaptiveSparkPlan" && node.Name != "CollectLimit" {
			return node.Name == "TakeOrderedAndProject" || node.Name == "Sort" && strings.Contains(node.Args, "], true")
		}
	}
	return false
}

// describeFiles gives the rows in each file of a folder. Sizes would change with the Parquet library.
func describeFiles(ctx context.Context, engine backend.Engine, dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var counts []string
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".parquet") {
			continue
		}
		file, err := backend.ReadBack(ctx, engine, filepath.Join(dir, entry.Name()), "SELECT 1 FROM written")
		if err != nil {
			return "", err
		}
		counts = append(counts, strconv.FormatInt(file.Answer().Rows, 10))
	}
	return fmt.Sprintf("files: %d\nrows in each: %s", len(counts), strings.Join(counts, " ")), nil
}
