package golden

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/replace"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results/plantext"
)

// exportedCase is case.json: all that another engine needs to run a case and judge itself.
type exportedCase struct {
	Settings  map[string]string `json:"settings"`
	Tables    []exportedTable   `json:"tables"`
	Expect    []string          `json:"expect,omitempty"`
	ExpectNot []string          `json:"expect_not,omitempty"`
	Error     string            `json:"error,omitempty"`
	// Write says that the plans are those of writing the query's rows to files.
	Write        bool     `json:"write,omitempty"`
	Ordered      bool     `json:"ordered,omitempty"`
	InitialShape string   `json:"initial_shape,omitempty"`
	FinalShapes  []string `json:"final_shapes,omitempty"`
	// Result is what aqebench sql --format json prints: rows, plans, and each shuffle's sizes and reads.
	Result json.RawMessage `json:"result,omitempty"`
}

type exportedTable struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// View says that setup.sql defines the table, and that the plans are for that definition. The files hold the same rows.
	View         bool  `json:"view,omitempty"`
	DeclaredSize int64 `json:"declared_size,omitempty"`
}

// export writes the case's folder. case.json comes last, so a folder that has one is whole.
func (c *runCase) export(ctx context.Context, in *Interpreter, settings map[string]string) error {
	exported := exportedCase{Settings: settings, Expect: c.expect.fire, ExpectNot: c.expect.notFire, Error: c.wantError, Write: c.write != ""}
	if c.wantError == "" {
		ours, finals, err := c.reference(ctx, in, settings)
		if err != nil {
			return err
		}
		var result bytes.Buffer
		ours.Query.Wall = 0
		if err := terminal.WriteJSON(&result, &backend.Result{Columns: ours.answer.Columns, Rows: ours.answer.Rows, Query: ours.Query}); err != nil {
			return err
		}
		exported.Result, exported.Ordered = result.Bytes(), isOrdered(ours.Query.InitialPlan)
		exported.InitialShape, exported.FinalShapes = plantext.Shape(ours.Query.InitialPlan), finals
	}
	setup := ""
	for _, d := range in.needed(c.sql) {
		if d.sql != "" {
			setup += statement(d.sql)
		}
		if d.name == "" {
			continue
		}
		table := exportedTable{Name: d.name, Path: path.Join("data", d.name), View: d.path == "", DeclaredSize: d.declaredSize}
		if err := in.exportTable(ctx, d, filepath.Join(in.exportDir, table.Path)); err != nil {
			return err
		}
		exported.Tables = append(exported.Tables, table)
	}
	record, err := json.Marshal(exported)
	if err != nil {
		return err
	}
	write := func(name, text string) error {
		return replace.File(filepath.Join(in.exportDir, name), []byte(text))
	}
	if err := errors.Join(write("setup.sql", setup), write("query.sql", statement(c.sql))); err != nil {
		return err
	}
	return write("case.json", string(record)+"\n")
}

// statement ends SQL with a semicolon, on a line of its own in case the last one is a comment.
func statement(sql string) string { return strings.TrimRight(sql, "; \n") + "\n;\n" }

func (in *Interpreter) exportTable(ctx context.Context, d definition, dir string) error {
	if d.path != "" {
		return os.CopyFS(dir, os.DirFS(d.path))
	}
	return in.writeTable(ctx, dir, "SELECT * FROM "+backend.QuoteName(d.name), nil)
}
