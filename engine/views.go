package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/aqebench/aqebench/engine/analyze"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

func (r *request) createView(def *sql.CreateView) error {
	defined, err := r.relationOf(def)
	if err != nil {
		return err
	}
	return r.session.update(func(st *state) error {
		if _, taken := st.lookup(def.Name); taken && !def.Replace {
			return alreadyExists(def.Pos, def.Name)
		}
		st.define(def.Name, defined)
		return nil
	})
}

func (r *request) relationOf(def *sql.CreateView) (relation, error) {
	if def.Query != nil {
		view, err := analyze.NewView(def, r.catalog, r.catalog.settings)
		return relation{view: view}, r.catalog.blame(err)
	}
	options, err := fileOptions(def, sourceOptions(r.catalog.settings, nil))
	if err != nil {
		return relation{}, err
	}
	table, err := source.Open(def.Name, def.Options["path"], options)
	return relation{table: func() (plan.Table, error) { return table, nil }}, err
}

// fileOptions reads the OPTIONS and the columns of CREATE VIEW ... USING.
func fileOptions(def *sql.CreateView, options source.Options) (source.Options, error) {
	options.Format = def.Format
	if def.Options["path"] == "" {
		return options, def.Errorf("UNABLE_TO_INFER_SCHEMA", "The view needs OPTIONS (path '...').")
	}
	for _, key := range slices.Sorted(maps.Keys(def.Options)) {
		value := def.Options[key]
		isFalse := strings.EqualFold(value, "false")
		switch isFlag := isFalse || strings.EqualFold(value, "true"); {
		case key == "path":
		case key == "inferschema" && isFlag:
			options.CSV.NoInference = isFalse
		case key == "header" && isFlag:
			options.CSV.NoHeader = isFalse
		case key == "nullvalue":
			options.CSV.Null = value
		case key == "dateformat":
			options.CSV.DateFormat = value
		case key == "timestampformat":
			options.CSV.TimestampFormat = value
		case key == "locale" && decimalMark(value) != 0:
			options.CSV.DecimalMark = decimalMark(value)
		case (key == "sep" || key == "delimiter") && len(value) == 1:
			options.CSV.Separator = value[0]
		default:
			return options, def.Unsupported(fmt.Sprintf("The option %s=%s", key, value))
		}
	}
	for _, column := range def.Columns {
		if column.Type == nil || def.Format != "csv" {
			return options, def.Unsupported("A column list without types, or for Parquet files,")
		}
		t, err := analyze.Type(column.Type)
		if err != nil {
			return options, err
		}
		options.CSV.Schema = append(options.CSV.Schema, types.Field{Name: column.Name, Type: t, Nullable: true})
	}
	return options, nil
}

// decimalMark returns that of a locale such as de-DE, or 0 unless it is a point or a comma.
func decimalMark(locale string) byte {
	tag, err := language.Parse(locale)
	if number := message.NewPrinter(tag).Sprint(1.5); err == nil && (number == "1.5" || number == "1,5") {
		return number[1]
	}
	return 0
}

func (s *Session) dropView(drop *sql.DropView) error {
	return s.update(func(st *state) error {
		if _, found := st.lookup(drop.Name); !found && !drop.IfExists {
			return notFound(drop.Pos, drop.Name)
		}
		st.relations = maps.Clone(st.relations)
		delete(st.relations, strings.ToLower(drop.Name))
		return nil
	})
}

func notFound(at sql.Pos, name string) error {
	return at.Errorf("TABLE_OR_VIEW_NOT_FOUND", "There is no table or view called `%s`.", name)
}

func alreadyExists(at sql.Pos, name string) error {
	return at.Errorf("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "There is a table or view called `%s` already.", name)
}
