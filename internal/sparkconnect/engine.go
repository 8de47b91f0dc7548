// Package sparkconnect runs queries on a Spark Connect server, and gives the same results and records as the local engine.
// Rows come over Connect; final plans and tasks, which Connect does not tell, come from the REST API of Spark's UI.
package sparkconnect

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	sparksql "github.com/apache/spark-connect-go/spark/sql"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/sparkrest"
	"github.com/aqebench/aqebench/internal/sparkrun"
)

// Options say where a server is.
type Options struct {
	Remote *Address
	// UI is the address of the server's web UI. If it is empty, Spark's default port on the same host is tried.
	UI string
	// WithoutUI, if set, is told why the default UI cannot be used, or why a query was not found in it.
	// Results then come without final plans and tasks. Otherwise that is an error.
	WithoutUI func(why error)

	tls *tls.Config
}

// Engine is a Spark Connect server.
type Engine struct {
	channel *channel
	// ui is nil if there is none.
	ui        *sparkrest.Client
	withoutUI func(why error)
	// startup holds the settings that the server gives a new session.
	startup map[string]string
}

// Connect checks that the server and its UI answer, and belong together.
func Connect(ctx context.Context, opts Options) (*Engine, error) {
	channel, err := dial(opts.Remote, opts.tls)
	if err != nil {
		return nil, err
	}
	e := &Engine{channel: channel, withoutUI: opts.WithoutUI}
	if err := e.greet(ctx, opts); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) greet(ctx context.Context, opts Options) error {
	s, err := e.newSession(ctx)
	if err != nil {
		return err
	}
	if e.startup, err = s.spark.Config().GetAll(s.requests.watch(ctx)); err != nil {
		return e.channel.explain(ctx, err)
	}
	if err := s.Close(); err != nil {
		return err
	}
	e.ui, err = sparkrest.Open(ctx, cmp.Or(opts.UI, opts.Remote.DefaultUI()), e.startup["spark.app.id"])
	if err != nil && opts.UI == "" {
		if err = fmt.Errorf("%w; name the UI with --ui", err); opts.WithoutUI != nil {
			opts.WithoutUI(err)
			return nil
		}
	}
	return err
}

// Name is what a run record calls Spark.
func (e *Engine) Name() string { return sparkrun.Engine }

// Version is the server's release, if its UI told it.
func (e *Engine) Version() string {
	if e.ui == nil {
		return ""
	}
	return e.ui.Version
}

// Settings returns those of the server's own settings that the local engine has too.
func (e *Engine) Settings() map[string]string {
	shared := map[string]string{}
	for _, known := range conf.Describe() {
		if value, ok := e.startup[known.Key]; ok {
			shared[known.Key] = value
		}
	}
	return shared
}

// Close hangs up.
func (e *Engine) Close() error { return e.channel.conn.Close() }

// Open starts a session on the server.
func (e *Engine) Open(ctx context.Context, settings map[string]string) (backend.Session, error) {
	for key, value := range settings {
		if err := e.checkSupported(key, value); err != nil {
			return nil, err
		}
	}
	s, err := e.newSession(ctx)
	if err != nil {
		return nil, err
	}
	// The zone is the local engine's default, where Spark's would be that of its machine.
	base := map[string]string{explainMode: "simple", conf.TimeZone.Key: cmp.Or(e.startup[conf.TimeZone.Key], "UTC")}
	s.opened = backend.Merge(base, settings)
	if err := s.restore(s.requests.watch(ctx), ""); err != nil {
		return nil, errors.Join(e.channel.explain(ctx, err), s.Close())
	}
	return s, nil
}

func (e *Engine) newSession(ctx context.Context) (*session, error) {
	spark, err := sparksql.NewSessionBuilder().WithChannelBuilder(e.channel).Build(ctx)
	return &session{Engine: e, spark: spark, settings: map[string]string{}, unreadable: map[string]error{}, cached: map[string]bool{}, lastExecution: -1}, err
}
