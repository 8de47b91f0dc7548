package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/bench"
	"github.com/aqebench/aqebench/internal/textfile"
)

// suiteFile is a suite as a user writes it. Paths start from the file's folder.
type suiteFile struct {
	Name     string            `yaml:"name"`
	Data     words             `yaml:"data"`
	Tables   map[string]string `yaml:"tables"`
	Settings map[string]string `yaml:"settings"`
	AQE      words             `yaml:"aqe"`
	Queries  []query           `yaml:"queries"`
}

// query is SQL under a name, or the files that match a pattern.
type query struct {
	Name     string            `yaml:"name"`
	SQL      string            `yaml:"sql"`
	File     string            `yaml:"file"`
	Settings map[string]string `yaml:"settings"`
}

// words is a list, of which one item may be written bare.
type words []string

// UnmarshalYAML takes a list or a single word.
func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// Read loads a suite file. Data that is not found from the file's folder is looked for from dataRoot, if that is given:
// a checkout of an old revision lacks the data that was never committed.
func Read(path, dataRoot string) (bench.Suite, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return bench.Suite{}, err
	}
	var file suiteFile
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil && !errors.Is(err, io.EOF) {
		return bench.Suite{}, fmt.Errorf("%s: a suite file is YAML with name, data, tables, settings, aqe and queries: %w", path, err)
	}
	var further any
	if err := decoder.Decode(&further); further != nil || err != nil && !errors.Is(err, io.EOF) {
		return bench.Suite{}, fmt.Errorf("%s: more follows a line of ---; a suite file is one YAML document", path)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return bench.Suite{}, err
	}
	file.Name = cmp.Or(file.Name, stem(path))
	suite, err := file.suite(dir, dataRoot)
	if err != nil {
		return suite, fmt.Errorf("%s: %w", path, err)
	}
	return suite, nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (f *suiteFile) suite(dir, dataRoot string) (bench.Suite, error) {
	suite := bench.Suite{Name: f.Name}
	if len(f.AQE) == 0 {
		f.AQE = words{"on", "off"}
	}
	for _, state := range f.AQE {
		on := strings.EqualFold(state, "on")
		if !on && !strings.EqualFold(state, "off") || slices.ContainsFunc(suite.Variants, func(v bench.Variant) bool { return v.Name == bench.AQE(on).Name }) {
			return suite, fmt.Errorf("aqe is %v; it must be on, off or [on, off]", f.AQE)
		}
		suite.Variants = append(suite.Variants, bench.AQE(on))
	}
	var setup backend.Setup
	for _, data := range f.Data {
		setup.Dirs = append(setup.Dirs, locate(data, dir, dataRoot))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Tables)) {
		setup.Tables = append(setup.Tables, backend.Table{Name: name, Path: locate(f.Tables[name], dir, dataRoot)})
	}
	named := map[string]bool{}
	for i, q := range f.Queries {
		cases, err := q.cases(dir)
		if err != nil {
			return suite, fmt.Errorf("query %d: %w", i+1, err)
		}
		for _, c := range cases {
			if named[c.Name] {
				return suite, fmt.Errorf("query %d: there is already a query named %s", i+1, c.Name)
			}
			named[c.Name], c.Setup = true, setup
			c.Setup.Settings = backend.Merge(f.Settings, q.Settings)
			suite.Cases = append(suite.Cases, c)
		}
	}
	if len(suite.Cases) == 0 {
		return suite, errors.New("there are no queries; list them under queries, as in \"- file: queries/*.sql\"")
	}
	return suite, nil
}

// locate resolves a path to data. An absolute path or a URL may be one that only a cluster can read.
func locate(path, dir, dataRoot string) string {
	if filepath.IsAbs(path) || strings.Contains(path, "://") {
		return path
	}
	if _, err := os.Stat(filepath.Join(dir, path)); err != nil && dataRoot != "" {
		dir = dataRoot
	}
	return filepath.Join(dir, path)
}

func (q query) cases(dir string) ([]bench.Case, error) {
	switch {
	case (q.SQL == "") == (q.File == ""):
		return nil, errors.New("give either sql or file")
	case q.SQL != "" && q.Name == "":
		return nil, errors.New("sql needs a name")
	case q.SQL != "":
		return []bench.Case{{Name: q.Name, SQL: q.SQL}}, nil
	}
	// Only the file's name is a pattern, so brackets in a folder's name stay text.
	folder := locate(filepath.Dir(q.File), dir, "")
	names, err := fs.Glob(os.DirFS(folder), filepath.Base(q.File))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", q.File, err)
	case len(names) == 0:
		return nil, fmt.Errorf("no file matches %s", q.File)
	case len(names) > 1 && q.Name != "":
		return nil, fmt.Errorf("%s matches %d files, which cannot share the name %s", q.File, len(names), q.Name)
	}
	cases := make([]bench.Case, len(names))
	for i, name := range names {
		cases[i].Name = cmp.Or(q.Name, stem(name))
		if cases[i].SQL, err = textfile.Read(filepath.Join(folder, name)); err != nil {
			return nil, err
		}
	}
	return cases, nil
}
