package conf

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/aqebench/aqebench/engine/types"
)

// Settings is a value for every setting. It never changes: With and Without return copies.
type Settings struct {
	values []any
	texts  map[string]string // of those that were set
}

// ErrIgnored marks a key that may mean something to Spark but means nothing here.
var ErrIgnored = errors.New("has no effect here")

// Defaults returns Spark's defaults.
func Defaults() *Settings { return defaults() }

var defaults = sync.OnceValue(func() *Settings {
	s := &Settings{values: make([]any, len(definitions)), texts: map[string]string{}}
	for i, d := range definitions {
		if d.Default == "" {
			continue
		}
		value, err := d.parse(d.Default)
		if err != nil {
			panic(fmt.Sprintf("default of %s: %v", d.Key, err))
		}
		s.values[i] = value
	}
	return s
})

// With returns s with one setting changed. For a Spark key that means nothing here
// it returns s and an error that wraps ErrIgnored.
func (s *Settings) With(key, text string) (*Settings, error) {
	key = strings.TrimSpace(key)
	index, known := indexByKey[key]
	if !known {
		return s, unknownKey(key)
	}
	value, err := definitions[index].parse(text)
	if err != nil {
		return s, types.Errorf("INVALID_CONF_VALUE", "%s: %v", key, err)
	}
	changed := s.clone()
	changed.values[index], changed.texts[key] = value, strings.TrimSpace(text)
	return changed, nil
}

// WithAll returns s with several settings changed, and the keys that mean nothing here.
func (s *Settings) WithAll(texts map[string]string) (changed *Settings, ignored []string, err error) {
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if s, err = s.With(key, texts[key]); errors.Is(err, ErrIgnored) {
			ignored = append(ignored, key)
		} else if err != nil {
			return nil, nil, err
		}
	}
	return s, ignored, nil
}

// Without returns s with one setting as it is in base.
func (s *Settings) Without(key string, base *Settings) *Settings {
	index, known := indexByKey[key]
	if !known {
		return s
	}
	changed := s.clone()
	changed.values[index] = base.values[index]
	delete(changed.texts, key)
	if text, set := base.texts[key]; set {
		changed.texts[key] = text
	}
	return changed
}

// Changed returns the settings that were set, as they were written.
func (s *Settings) Changed() map[string]string { return maps.Clone(s.texts) }

// Text returns a setting as it was written, or else its default, and whether it has either.
func (s *Settings) Text(key string) (string, bool) {
	if text, set := s.texts[key]; set {
		return text, true
	}
	index, known := indexByKey[key]
	if !known {
		return "", false
	}
	return definitions[index].Default, definitions[index].Default != ""
}

func (s *Settings) clone() *Settings {
	return &Settings{values: slices.Clone(s.values), texts: maps.Clone(s.texts)}
}

// inertAdaptiveKeys are real adaptive settings of Spark's, past or present, that decide nothing.
var inertAdaptiveKeys = []string{
	adaptive + "logLevel", adaptive + "fetchShuffleBlocksInBatch", adaptive + "skewedJoin.enabled",
	adaptive + "maxNumPostShufflePartitions", adaptive + "minNumPostShufflePartitions",
}

// unknownKey tells a slip of the pen, which must not pass silently, from a key of Spark's that we have no use for.
func unknownKey(key string) error {
	lower := strings.ToLower(key)
	nearest := slices.MinFunc(definitions, func(a, b definition) int {
		return levenshtein.ComputeDistance(lower, strings.ToLower(a.Key)) - levenshtein.ComputeDistance(lower, strings.ToLower(b.Key))
	}).Key
	isOurs := func(key string) bool { return strings.HasPrefix(key, adaptive) || strings.HasPrefix(key, ours) }
	near := levenshtein.ComputeDistance(lower, strings.ToLower(nearest)) <= 3
	if isOurs(lower) && !slices.Contains(inertAdaptiveKeys, key) || near && isOurs(nearest) && !isOurs(lower) || strings.EqualFold(key, nearest) {
		return types.Errorf("UNKNOWN_SETTING", "there is no setting %s; the nearest is %s", key, nearest)
	}
	if near {
		return fmt.Errorf("%s %w (the nearest setting is %s)", key, ErrIgnored, nearest)
	}
	return fmt.Errorf("%s %w", key, ErrIgnored)
}
