package sparkconnect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/spark-connect-go/spark/sparkerrors"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
)

// explainMode decides whether the UI keeps a plan as a tree, which is what a record holds.
const explainMode = "spark.sql.ui.explainMode"

// checkSupported refuses a setting that Spark would ignore or not understand.
func (e *Engine) checkSupported(key, value string) error {
	_, isDatabricks := e.startup["spark.databricks.clusterUsageTags.sparkVersion"]
	switch {
	case strings.HasPrefix(key, "aqebench."), strings.HasPrefix(key, "spark.databricks.") && !isDatabricks:
		return fmt.Errorf("the setting %s is %w", key, backend.ErrUnsupported)
	case key == conf.ShufflePartitions.Key && strings.EqualFold(value, "auto") && !isDatabricks,
		key == conf.CostEvaluator.Key && !strings.Contains(value, "."): // a name registered in Go, and no class
		return fmt.Errorf("%s=%s is %w", key, value, backend.ErrUnsupported)
	case strings.HasPrefix(key, "spark.shuffle."):
		return e.checkStartup(key, value)
	}
	return nil
}

// checkStartup accepts a setting that is fixed when the server starts only if it is the server's own.
func (e *Engine) checkStartup(key, value string) error {
	byDefault, _ := conf.Defaults().Text(key)
	own := cmp.Or(e.startup[key], byDefault)
	if strings.EqualFold(own, strings.TrimSpace(value)) {
		return nil
	}
	return fmt.Errorf("%s=%s is %w unless the server is started with it", key, value, backend.ErrUnsupported)
}

func (s *session) set(ctx context.Context, key, value string) error {
	if err := s.checkSupported(key, value); err != nil {
		return err
	}
	if !strings.HasPrefix(key, "spark.shuffle.") && key != conf.DefaultParallelism.Key {
		err := s.spark.Config().Set(ctx, key, value)
		if err != nil && strings.Contains(sparkerrors.FromRPCError(err).Message, "Cannot modify the value") {
			err = s.checkStartup(key, value)
		}
		if err != nil {
			return err
		}
	}
	s.settings[key] = value
	if key == conf.DefaultParallelism.Key || key == conf.ParallelismFirst.Key {
		return s.applyParallelism(ctx)
	}
	return nil
}

// applyParallelism gives a session its own spark.default.parallelism, which Spark fixes at start-up.
// SQL planning uses it only as the default of two settings that a session can change.
func (s *session) applyParallelism(ctx context.Context) error {
	wanted, config := s.settings[conf.DefaultParallelism.Key], s.spark.Config()
	if wanted == "" || wanted == s.startup[conf.DefaultParallelism.Key] {
		return nil
	}
	inForce := backend.Merge(s.startup, s.settings)
	least := wanted
	if strings.EqualFold(strings.TrimSpace(inForce[conf.ParallelismFirst.Key]), "false") {
		least = "1"
	}
	for key, value := range map[string]string{conf.LeafParallelism.Key: wanted, conf.MinPartitionNum.Key: least} {
		if inForce[key] != "" {
			continue
		}
		if err := config.Set(ctx, key, value); err != nil {
			return err
		}
	}
	return nil
}

// restore gives one key, or all if key is empty, the value that the session was opened with. A RESET on Spark alone would give the server's.
func (s *session) restore(ctx context.Context, key string) error {
	if delete(s.settings, key); key == "" {
		clear(s.settings)
	}
	for _, own := range slices.Sorted(maps.Keys(s.opened)) {
		if key != "" && own != key {
			continue
		}
		if err := s.set(ctx, own, s.opened[own]); err != nil {
			return err
		}
	}
	return s.applyParallelism(ctx)
}
