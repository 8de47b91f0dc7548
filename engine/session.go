// Package engine runs SQL in Spark's dialect on Parquet, CSV and Arrow data, with Spark's Adaptive Query Execution.
//
// Open a Session, register tables, and call SQL. The Result holds the rows as Arrow batches,
// and a record of the plans, stages, tasks and decisions behind them.
package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec"
	"github.com/aqebench/aqebench/engine/memory"
)

// Options configures a session. The zero Options decides as Spark does, on all cores.
type Options struct {
	// Preset is spark (the default), databricks or max.
	Preset string
	// Settings go on top of the preset's.
	Settings map[string]string
	// Threads is how many tasks run at once, over all the session's queries; 0 means one for each core. It changes no plan.
	Threads int
	// MemoryLimit is the bytes that operators and caches may hold together; 0 takes it from the machine or its container.
	MemoryLimit int64
	// Warn, if set, hears of Spark settings that were accepted but mean nothing here, and of CSV values that could be read in two ways.
	Warn func(message string)
}

// Session holds settings, tables and views. It is safe for concurrent use:
// a statement sees them as they were when it began.
type Session struct {
	threads *exec.Threads
	memory  *memory.Budget
	warn    func(string)
	// opened is what RESET goes back to.
	opened *conf.Settings

	mu     sync.Mutex
	state  state
	warned map[string]bool
	closed bool
}

// state is all that statements can change. Its parts are replaced, never edited.
type state struct {
	settings  *conf.Settings
	relations map[string]relation // by name in lower case
	rules     []aqe.CustomRule
}

// ErrClosed is the error of a call on a closed session.
var ErrClosed = errors.New("the session is closed")

// Open returns a new session.
func Open(options Options) (*Session, error) {
	if options.Threads < 0 || options.MemoryLimit < 0 {
		return nil, errors.New("the number of threads and the memory limit cannot be negative")
	}
	preset, err := conf.Preset(options.Preset)
	if err != nil {
		return nil, err
	}
	settings, ignored, err := preset.WithAll(options.Settings)
	if err != nil {
		return nil, err
	}
	s := &Session{
		threads: exec.NewThreads(options.Threads), memory: memory.NewBudget(options.MemoryLimit, options.Threads),
		warn: options.Warn, opened: settings, state: state{settings: settings, relations: map[string]relation{}}, warned: map[string]bool{},
	}
	if len(ignored) > 0 {
		s.warnOnce("these settings have no effect here: " + strings.Join(ignored, ", "))
	}
	return s, nil
}

// Close drops the session's tables and caches. Results that it returned stay valid.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setState(state{settings: s.state.settings})
	s.closed = true
	return nil
}

// Set changes a setting, as SET does.
func (s *Session) Set(key, value string) error {
	err := s.update(func(st *state) (err error) {
		st.settings, err = st.settings.With(key, value)
		return err
	})
	if errors.Is(err, conf.ErrIgnored) {
		s.warnOnce(err.Error())
		return nil
	}
	return err
}

// RegisterRule adds a rule of the user's own to adaptive execution.
func (s *Session) RegisterRule(rule aqe.CustomRule) error {
	if rule.Name == "" || rule.Apply == nil {
		return errors.New("a rule needs a Name and an Apply")
	}
	return s.update(func(st *state) error {
		if slices.ContainsFunc(st.rules, func(r aqe.CustomRule) bool { return r.Name == rule.Name }) ||
			slices.ContainsFunc(aqe.Rules(), func(r aqe.Rule) bool { return r.Name == rule.Name }) {
			return fmt.Errorf("there is a rule called %s already", rule.Name)
		}
		st.rules = append(slices.Clip(st.rules), rule)
		return nil
	})
}

// update changes the session's state, unless change fails.
func (s *Session) update(change func(*state) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrClosed
	}
	changed := s.state
	if err := change(&changed); err != nil {
		return err
	}
	s.setState(changed)
	return nil
}

// setState also releases the caches that the new state lacks. The caller holds mu.
func (s *Session) setState(next state) {
	for name, r := range s.state.relations {
		if r.cache != nil && r.cache != next.relations[name].cache {
			r.cache.release()
		}
	}
	s.state = next
}

func (s *Session) snapshot() (now state, err error) {
	err = s.update(func(st *state) error {
		now = *st
		return nil
	})
	return now, err
}

func (s *Session) warnOnce(message string) {
	s.mu.Lock()
	repeated := s.warned[message]
	s.warned[message] = true
	s.mu.Unlock()
	if !repeated && s.warn != nil {
		s.warn(message)
	}
}
