package querygen

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/sparkconnect"
	"github.com/aqebench/aqebench/results/plantext"
)

// TestRowsAreSparks needs a server that can read this machine's temporary folder, started with spark.shuffle.compress=false.
// A different row fails it. A different plan is counted and saved, since Spark's depends on a race.
func TestRowsAreSparks(t *testing.T) {
	remote := os.Getenv("AQEBENCH_SPARK_REMOTE")
	if remote == "" {
		t.Skip(`AQEBENCH_SPARK_REMOTE names no Spark; start one with: eval "$(ci/local-spark.sh start --conf spark.shuffle.compress=false)"`)
	}
	address, err := sparkconnect.ParseAddress(remote)
	require.NoError(t, err)
	var unread error
	// The UI loses a query whose dropped subquery starts a job after the end. Its rows still count.
	spark, err := sparkconnect.Connect(t.Context(), sparkconnect.Options{Remote: address, UI: os.Getenv("AQEBENCH_SPARK_UI"), WithoutUI: func(why error) { unread = why }})
	require.NoError(t, err)
	defer func() { require.NoError(t, spark.Close()) }()

	seen := tally{}
	for n := 0; seen["queries"] < *queries; n++ {
		c := Cases(queriesPerCase).Example(*seed<<32 + n)
		if slices.ContainsFunc(c.Tables, func(table Table) bool { return table.rows > mostRowsOnSpark }) {
			continue
		}
		for i := range c.Tables {
			if c.Tables[i].Storage == Arrow {
				c.Tables[i].Storage = Parquet
			}
		}
		s, err := store(t.Context(), c, t.TempDir())
		require.NoError(t, err)
		// Spark takes longer over a new session than over a query, so a case's queries share the first one's settings.
		config := s.Queries[0].OnSpark
		// Without local reads this engine splits broadcast joins, which Spark does only from 4.2.
		delete(config.Settings, conf.LocalRead.Key)
		session, err := spark.Open(t.Context(), config.Settings)
		require.NoError(t, err)
		_, err = backend.Last(t.Context(), session, strings.Join(s.setup(s.Queries...), ";"), backend.Options{})
		require.NoError(t, err)
		for i, q := range s.Queries {
			unread = nil
			verdict, err := s.compareWithSpark(t.Context(), session, q, config)
			if unread != nil && verdict != otherRows && verdict != sparkFailed {
				verdict, err = planUnread, unread
			}
			seen["queries"]++
			if seen[verdict]++; err == nil {
				continue
			}
			path, saveErr := save(fmt.Sprintf("%s_%d_%d_%d", strings.ReplaceAll(verdict, " ", "_"), *seed, n, i), s.Golden(err.Error(), q, config))
			require.NoError(t, saveErr)
			if verdict == otherRows {
				t.Errorf("%v\nThe case is in %s", err, path)
			}
		}
		_, err = backend.Last(t.Context(), session, "CLEAR CACHE", backend.Options{})
		require.NoError(t, errors.Join(err, session.Close()))
		t.Logf("%d queries so far, %d with equal rows and plans", seen["queries"], seen[allEqual])
	}
	t.Log(seen)
}

// mostRowsOnSpark leaves out the rare large tables, which are there for this engine's batches and cost Spark minutes.
const mostRowsOnSpark = 500

// mostStageOrders is generous, since only a query whose plan differs in the default order tries others.
const mostStageOrders = 256

const (
	allEqual     = "equal rows and final plan"
	otherRows    = "other rows"
	otherInitial = "other initial plan"
	otherFinal   = "other final plan"
	planUnread   = "equal rows and no plan"
	sparkFailed  = "failed on Spark"
)

func (s stored) compareWithSpark(ctx context.Context, spark backend.Session, q Query, c Config) (verdict string, difference error) {
	ours, err := s.run(ctx, q, c)
	if err != nil {
		return otherRows, err
	}
	// Each of our runs finds the caches empty.
	var script []string
	for _, statement := range s.setup(q) {
		if name, cached := strings.CutPrefix(statement, "CACHE LAZY TABLE "); cached {
			script = append(script, "UNCACHE TABLE "+name, statement)
		}
	}
	theirs, err := backend.Last(ctx, spark, strings.Join(append(script, q.SQL), ";"), backend.Options{})
	if err != nil {
		return sparkFailed, err
	}
	var columnTypes []string
	for _, column := range theirs.Columns {
		columnTypes = append(columnTypes, column.Type)
	}
	if err := same("rows on Spark", ours.rows, lines(columnTypes, theirs.Rows, q.Ordered)); err != nil {
		return otherRows, err
	}
	shape := func(plan string) []string { return strings.Split(plantext.Shape(plan), "\n") }
	difference = same("final plans on Spark", shape(ours.record.FinalPlan), shape(theirs.Query.FinalPlan))
	if difference == nil {
		return allEqual, nil
	}
	session, err := s.open(ctx, q, c)
	if err != nil {
		return otherRows, err
	}
	finals, _, err := session.FinalPlans(ctx, q.SQL, mostStageOrders)
	if err := errors.Join(err, session.Close()); err != nil {
		return otherRows, err
	}
	if slices.ContainsFunc(finals, func(plan string) bool { return plantext.Shape(plan) == plantext.Shape(theirs.Query.FinalPlan) }) {
		return allEqual, nil
	}
	if err := same("initial plans on Spark", shape(ours.record.InitialPlan), shape(theirs.Query.InitialPlan)); err != nil {
		return otherInitial, fmt.Errorf("%w\n%s", err, theirs.Query.InitialPlan)
	}
	return otherFinal, fmt.Errorf("%w\n%s", difference, theirs.Query.FinalPlan)
}
