// Package conf is the one table of settings. Spark's keep their names, defaults and spellings of units;
// ours start with "aqebench.".
package conf

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Description is a setting as the manual shows it.
type Description struct {
	Key string
	// Default is empty for a setting that is unset by default.
	Default string
	Doc     string
}

type definition struct {
	Description
	parse func(string) (any, error)
}

var (
	definitions []definition
	indexByKey  = map[string]int{}
)

// Setting is a key whose value has type T.
type Setting[T any] struct {
	Key   string
	index int
}

// Get returns the setting's value, or the zero value if it has none.
func (k Setting[T]) Get(s *Settings) T {
	value, _ := k.Lookup(s)
	return value
}

// Lookup returns the setting's value and whether it has one.
func (k Setting[T]) Lookup(s *Settings) (T, bool) {
	value, ok := s.values[k.index].(T)
	return value, ok
}

// GetOr returns the setting's value, or fallback if it has none.
func (k Setting[T]) GetOr(s *Settings, fallback T) T {
	if value, ok := k.Lookup(s); ok {
		return value
	}
	return fallback
}

func define[T any](key, byDefault string, parse func(string) (T, error), doc string) Setting[T] {
	indexByKey[key] = len(definitions)
	definitions = append(definitions, definition{
		Description{key, byDefault, doc},
		func(text string) (any, error) { return parse(strings.TrimSpace(text)) },
	})
	return Setting[T]{key, len(definitions) - 1}
}

// Describe lists every setting.
func Describe() []Description {
	all := make([]Description, len(definitions))
	for i, d := range definitions {
		all[i] = d.Description
	}
	return all
}

func parseText(text string) (string, error) { return text, nil }

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, fmt.Errorf("%q is not true or false", text)
}

func intBetween(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return n, nil
	}
}

func floatFrom(least float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		f, err := strconv.ParseFloat(text, 64)
		if err != nil || !(f >= least) || math.IsInf(f, 0) {
			return 0, fmt.Errorf("%q is not a number of at least %v", text, least)
		}
		return f, nil
	}
}

func sizeFrom(least int64) func(string) (int64, error) {
	return func(text string) (int64, error) {
		size, err := ParseSize(text)
		if err == nil && size < least {
			return 0, fmt.Errorf("%q is below the least size, %d", text, least)
		}
		return size, err
	}
}

func parseList(text string) ([]string, error) {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }), nil
}
