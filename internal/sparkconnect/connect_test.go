package sparkconnect

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/terminal"
)

// connect also serves a UI, which lists no execution.
func connect(t *testing.T, remote string, config *tls.Config) (*Engine, error) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	ui := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"), "the token is for the Connect server alone")
		if strings.HasSuffix(r.URL.Path, "/sql") {
			fmt.Fprint(w, "[]")
		} else {
			fmt.Fprint(w, "{}")
		}
	}))
	t.Cleanup(ui.Close)
	address, err := ParseAddress(remote)
	require.NoError(t, err)
	engine, err := Connect(t.Context(), Options{Remote: address, UI: ui.URL, tls: config})
	if err == nil {
		t.Cleanup(func() { assert.NoError(t, engine.Close()) })
	}
	return engine, err
}

func (m *mock) open(t *testing.T, settings map[string]string) (backend.Session, error) {
	engine, err := connect(t, "sc://127.0.0.1:"+m.port, nil)
	require.NoError(t, err)
	return engine.Open(t.Context(), settings)
}

func (m *mock) session(t *testing.T) backend.Session {
	session, err := m.open(t, nil)
	require.NoError(t, err)
	return session
}

func runAll(ctx context.Context, session backend.Session, script string) (all []*backend.Result, err error) {
	for result, err := range session.Run(ctx, script, backend.Options{}) {
		if err != nil {
			return all, err
		}
		all = append(all, result)
	}
	return all, nil
}

func rowsOf(result *backend.Result) (rows [][]string) {
	for row := range result.Rows {
		rows = append(rows, terminal.Texts(row))
	}
	return rows
}

func TestScriptGivesAResultForEachQuery(t *testing.T) {
	m := startMock(t)
	session := m.session(t)
	all, err := runAll(t.Context(), session, "set spark.sql.shuffle.partitions=7; drop view v; select ';'")
	require.NoError(t, err)
	require.Len(t, all, 1)
	assert.Equal(t, []backend.Column{{Name: "n", Type: "decimal(12,2)"}, {Name: "s", Type: "string"}}, all[0].Columns)
	assert.Equal(t, [][]string{{"1.50", "a"}, {"NULL", ""}}, rowsOf(all[0]))
	assert.Equal(t, "7", all[0].Query.Settings["spark.sql.shuffle.partitions"])

	before := m.requests("ReleaseSession")
	require.NoError(t, session.Close())
	assert.NotEqual(t, before, m.requests("ReleaseSession"))
}

func TestBatchAboveGRPCsDefaultLimit(t *testing.T) {
	m := startMock(t)
	m.setRows(t, fmt.Sprintf(`[{"s": %q}]`, strings.Repeat("x", 5<<20)))
	all, err := runAll(t.Context(), m.session(t), "select 1")
	require.NoError(t, err)
	assert.Len(t, rowsOf(all[0])[0][1], 5<<20)
}

func TestRefusalNamesConditionAndPlaceInTheScript(t *testing.T) {
	m := startMock(t)
	refusal, err := status.New(codes.Internal, "[UNRESOLVED_COLUMN] No column `x`. SQLSTATE: 42703; line 1 pos 7;\n'Project ['x]").
		WithDetails(&errdetails.ErrorInfo{Metadata: map[string]string{"errorClass": "UNRESOLVED_COLUMN", "sqlState": "42703"}})
	require.NoError(t, err)
	m.intercept = func(_ context.Context, request string) error {
		if strings.Contains(request, "select x") {
			return refusal.Err()
		}
		return nil
	}
	all, err := runAll(t.Context(), m.session(t), "select 1;\n  select x")
	assert.Len(t, all, 1)
	assert.EqualError(t, err, "[UNRESOLVED_COLUMN] No column `x`. (line 2, column 10)")
}

func TestServerThatDropsOrIsDown(t *testing.T) {
	m := startMock(t)
	m.intercept = func(ctx context.Context, request string) error {
		if strings.Contains(request, "select 2") {
			go m.Stop()
			<-ctx.Done()
		}
		return ctx.Err()
	}
	session := m.session(t)
	all, err := runAll(t.Context(), session, "select 1; select 2")
	assert.Len(t, all, 1, "what finished is kept")
	assert.ErrorContains(t, err, "sc://127.0.0.1:"+m.port+" cannot be reached, or the connection was lost")
	assert.NoError(t, session.Close())

	_, err = connect(t, "sc://127.0.0.1:"+m.port+"/;token=hush", nil)
	require.ErrorContains(t, err, "cannot be reached")
	assert.NotContains(t, err.Error(), "hush")
}

func TestCancellingInterruptsTheJob(t *testing.T) {
	m := startMock(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m.intercept = func(serverCtx context.Context, request string) error {
		if strings.Contains(request, `"root"`) {
			cancel()
			<-serverCtx.Done()
		}
		return serverCtx.Err()
	}
	s := m.session(t)
	_, err := runAll(ctx, s, "select 1")
	require.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, m.requests("Interrupt"), "INTERRUPT_TYPE_ALL")
	assert.Contains(t, m.requests("Interrupt"), s.(*session).requests.session)
	assert.Contains(t, m.requests("ExecutePlan"), s.(*session).requests.session)
}

func TestTokenAndHeadersGoWithEveryCallOverTLS(t *testing.T) {
	issuer := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	defer issuer.Close()
	trusted := &tls.Config{RootCAs: x509.NewCertPool()}
	trusted.RootCAs.AddCert(issuer.Certificate())
	m := startMock(t, grpc.Creds(credentials.NewServerTLSFromCert(&issuer.TLS.Certificates[0])))
	m.intercept = func(_ context.Context, request string) error {
		if strings.Contains(request, "select 2") {
			return status.Error(codes.Unauthenticated, "hush== has expired")
		}
		return nil
	}

	_, err := connect(t, "sc://127.0.0.1:"+m.port+"/;use_ssl=true", nil)
	require.ErrorContains(t, err, "certificate", "an unknown issuer is refused")

	engine, err := connect(t, "sc://127.0.0.1:"+m.port+"/;token=hush==;x-cluster=a%20b", trusted)
	require.NoError(t, err)
	session, err := engine.Open(t.Context(), map[string]string{"spark.sql.catalog.x.key": "hush=="})
	require.NoError(t, err)
	all, err := runAll(t.Context(), session, "select 1; select 2")
	require.ErrorContains(t, err, "refused the credentials")
	assert.NotContains(t, fmt.Sprint(err, all[0].Query), "hush")
	require.NoError(t, session.Close())
	for _, c := range m.calls {
		assert.Equal(t, []string{"Bearer hush=="}, c.headers.Get("authorization"), c.method)
		assert.Equal(t, []string{"a b"}, c.headers.Get("x-cluster"), c.method)
	}
}

func TestParseAddress(t *testing.T) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	for text, wantTLS := range map[string]bool{
		"sc://host": false, "sc://host/;use_ssl=TRUE": true, "sc://host/;token=t": true, "sc://host/;token=t;use_ssl=false": true,
		"sc://localhost/;token=t": false, "sc://localhost/;token=t;use_ssl=true": true,
	} {
		address, err := ParseAddress(text)
		require.NoError(t, err, text)
		assert.Equal(t, wantTLS, address.useTLS, text)
		assert.Equal(t, "15002", address.port)
	}
	address, err := ParseAddress("sc://[::1]:443/;token=hush")
	require.NoError(t, err)
	assert.Equal(t, "sc://[::1]:443", address.String())

	for _, text := range []string{
		"host:15002/;token=hush", "sc://host/path/;token=hush", "sc://host:x/;token=hush", "sc://host/?token=hush", "sc://host/;hush",
		"sc://host/;token=hush%", "sc://host/;use_ssl=hush", "sc://host/;session_id=hush", "sc://user:hush@host",
	} {
		_, err := ParseAddress(text)
		require.Error(t, err, text)
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestSettingsThatSparkCannotHonour(t *testing.T) {
	m := startMock(t)
	for key, value := range map[string]string{
		"aqebench.anything": "true", "spark.databricks.optimizer.adaptive.enabled": "true", "spark.shuffle.compress": "true",
		"spark.sql.shuffle.partitions": "auto", "spark.shuffle.minNumPartitionsToHighlyCompress": "10",
	} {
		_, err := m.open(t, map[string]string{key: value})
		assert.ErrorIs(t, err, backend.ErrUnsupported, key)
	}
	session, err := m.open(t, map[string]string{"spark.shuffle.compress": "false", "spark.default.parallelism": "4"})
	require.NoError(t, err)
	assert.Contains(t, m.requests("Config"), `{"key":"spark.sql.leafNodeDefaultParallelism","value":"4"}`)
	assert.Contains(t, m.requests("Config"), `minPartitionNum","value":"4"}`)
	_, err = runAll(t.Context(), session, "set spark.sql.adaptive.coalescePartitions.parallelismFirst=false")
	require.NoError(t, err)
	assert.Contains(t, m.requests("Config"), `minPartitionNum","value":"1"}`)
	assert.ErrorIs(t, session.Register(t.Context(), backend.Table{Name: "t", Path: "/t", DeclaredSize: 1}), backend.ErrUnsupported)
}

func TestResetGoesBackToTheSessionsOwnSettings(t *testing.T) {
	m := startMock(t)
	session, err := m.open(t, map[string]string{"spark.sql.shuffle.partitions": "7"})
	require.NoError(t, err)
	_, err = runAll(t.Context(), session, "RESET; RESET spark.sql.shuffle.partitions")
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(m.requests("Config"), `{"key":"spark.sql.shuffle.partitions","value":"7"}`))
	assert.Equal(t, 2, strings.Count(m.requests("Config"), `{"key":"spark.sql.session.timeZone","value":"UTC"}`))
}

func TestNamesAndPathsAreNeverSQL(t *testing.T) {
	m := startMock(t)
	require.NoError(t, m.session(t).Register(t.Context(), backend.Table{Name: "a`; drop table b", Path: "s3a://bucket/it's [1]/*.parquet"}))
	sent := m.requests("ExecutePlan")
	assert.NotContains(t, sent, `"sql`)
	assert.Contains(t, sent, "\"name\":\"`a``; drop table b`\"")
	assert.Contains(t, sent, `"paths":["s3a://bucket/it's \\[1\\]/*.parquet"]`)
}
