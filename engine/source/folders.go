package source

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/source/internal/text"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// nullFolder is the value in a key=value folder that stands for NULL.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

// discoverPartitions returns the columns that key=value folders add, and sets each file's values of them.
func discoverPartitions(files []file, zone *time.Location) ([]types.Field, error) {
	if len(files) == 0 {
		return nil, nil
	}
	keys, _ := folderPairs(files[0])
	texts, guesses := make([][]string, len(files)), make([]text.Guess, len(keys))
	for i, f := range files {
		var own []string
		if own, texts[i] = folderPairs(f); !slices.EqualFunc(keys, own, strings.EqualFold) {
			return nil, types.Errorf("CONFLICTING_PARTITION_COLUMN_NAMES", "%s is in folders for the columns %v, but %s for %v",
				files[0].path, keys, f.path, own)
		}
		for k, value := range texts[i] {
			if value != nullFolder {
				guesses[k].Add([]byte(value))
			}
		}
	}
	fields := make([]types.Field, len(keys))
	for k, key := range keys {
		fields[k] = types.Field{Name: key, Type: guesses[k].FolderType(), Nullable: true}
		for i := range files {
			value := types.NullValue()
			if texts[i][k] != nullFolder {
				value, _ = text.Parse(fields[k].Type, []byte(texts[i][k]), zone) // the guess has seen that it fits
			}
			files[i].folderValues = append(files[i].folderValues, value)
		}
	}
	return fields, nil
}

func folderPairs(f file) (keys, values []string) {
	for _, folder := range f.folders {
		if key, value, ok := strings.Cut(folder, "="); ok && key != "" {
			if value == "" {
				value = nullFolder
			}
			keys, values = append(keys, unescapeFolder(key)), append(values, unescapeFolder(value))
		}
	}
	return keys, values
}

func unescapeFolder(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// prune returns the positions of the files that pass the scan's PartitionFilters.
func (t *fileTable) prune(s *scan) ([]int32, error) {
	cond := expr.AllOf(s.Scan.PartitionFilters)
	if cond == nil || len(t.files) == 0 {
		return t.everyFile(), nil
	}
	folders := vector.NewBatch(expr.Types(s.Scan.Columns))
	folders.Rows = len(t.files)
	for position, field := range s.Scan.Fields {
		if key := field - len(t.fields) + t.partitionColumns; key >= 0 {
			for _, f := range t.files {
				folders.Columns[position].AppendValue(f.folderValues[key])
			}
		}
	}
	selector, err := expr.NewSelector(s.Env, cond, s.Scan.Columns)
	if err != nil {
		return nil, err
	}
	return selector.Select(folders, nil)
}

func (t *fileTable) everyFile() []int32 {
	all := make([]int32, len(t.files))
	for i := range all {
		all[i] = int32(i)
	}
	return all
}
