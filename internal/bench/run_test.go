package bench

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// scripted is an engine that goes wrong on demand. Its answer is the query's text, and its nth execution takes n ms.
type scripted struct {
	backend.Session
	settings map[string]string
	log      *[]string
}

func (scripted) Name() string { return "scripted" }
func (scripted) Close() error { return nil }

func (s scripted) Open(_ context.Context, settings map[string]string) (backend.Session, error) {
	s.settings = settings
	return s, nil
}

func (s scripted) Run(_ context.Context, sql string, _ backend.Options) iter.Seq2[*backend.Result, error] {
	return func(yield func(*backend.Result, error) bool) {
		adaptive := s.settings[conf.Adaptive.Key]
		*s.log = append(*s.log, adaptive+s.settings["mark"])
		switch sql {
		case "fails":
			yield(nil, errors.New("the server went away"))
			return
		case "differs":
			sql = adaptive
		}
		yield(&backend.Result{Columns: []backend.Column{{}}, Rows: slices.Values([][]*string{{&sql}}), Query: results.Query{
			FinalPlan: "Scan", Wall: time.Duration(len(*s.log)) * time.Millisecond, Decisions: []results.Decision{{Rule: "ReuseExchange", Fired: true}},
		}}, nil)
	}
}

func runScripted(t *testing.T, opts Options, extra []Variant, cases ...Case) (run *results.Run, log []string, err error) {
	t.Helper()
	suite := Suite{Cases: cases, Variants: append([]Variant{AQE(true), AQE(false)}, extra...)}
	run, _, err = Run(t.Context(), scripted{log: &log}, suite, opts)
	return run, log, err
}

func TestVariantsWarmUpAndTakeTurns(t *testing.T) {
	run, log, err := runScripted(t, Options{Runs: 3}, nil, Case{Name: "q", SQL: "a", WantRows: [][]string{{"a"}}})
	require.NoError(t, err)
	assert.Equal(t, []string{"true", "false", "true", "false", "false", "true", "true", "false"}, log)
	on := run.Cases[0]
	assert.Equal(t, []results.Sample{{Wall: 3e6}, {Wall: 6e6}, {Wall: 7e6}}, on.Samples)
	assert.Equal(t, 6*time.Millisecond, on.Query.Wall, "the recorded execution is the median one")
	assert.Regexp(t, `q +\| +6.0 ms \| +5.0 ms \| +0.83x .* ReuseExchange`, TimesTable(run))
}

func TestAWrongAnswerIsNeverATiming(t *testing.T) {
	run, _, err := runScripted(t, Options{Runs: 1}, nil,
		Case{Name: "variants", SQL: "differs"},
		Case{Name: "rows", SQL: "a", WantRows: [][]string{{"b"}}},
		Case{Name: "digest", SQL: "a", Want: &results.Answer{Rows: 1, Digest: "0"}},
		Case{Name: "right", SQL: "a"})
	require.ErrorIs(t, err, ErrWrongAnswer)
	for _, want := range []string{"variants/aqe=off: wrong answer", `rows/aqe=on: wrong answer: row 1 is ["a"], not ["b"]`, "digest/aqe=on: wrong"} {
		assert.ErrorContains(t, err, want)
	}
	require.Len(t, run.Cases, 2)
	assert.Equal(t, "right", run.Cases[0].Name)
}

func TestAFailureKeepsTheFinishedCases(t *testing.T) {
	run, _, err := runScripted(t, Options{}, nil, Case{Name: "first", SQL: "a"}, Case{Name: "second", SQL: "fails"}, Case{Name: "third", SQL: "a"})
	require.ErrorContains(t, err, "second/aqe=on: the server went away")
	require.Len(t, run.Cases, 2)
	assert.Empty(t, run.Cases[0].Samples)
}

func TestSettingsOfVariantThenUserThenCaseWin(t *testing.T) {
	c := Case{SQL: "a", Setup: backend.Setup{Settings: map[string]string{"mark": "-case"}}}
	_, log, err := runScripted(t, Options{Settings: map[string]string{"mark": "-user", conf.Adaptive.Key: "false"}}, nil, c)
	require.NoError(t, err)
	assert.Equal(t, []string{"true-user", "false-user"}, log)
}

func TestOnlyRulesThatFiredAreAblated(t *testing.T) {
	run, _, err := runScripted(t, Options{Runs: 1}, Ablations(), Case{Name: "q", SQL: "a"})
	require.NoError(t, err)
	assert.Regexp(t, `ReuseExchange +\| q +\| +4.0 ms \| +6.0 ms \| +1.50x`, AblationTable(run))
	assert.NotContains(t, AblationTable(run), "OptimizeSkewedJoin")
}
