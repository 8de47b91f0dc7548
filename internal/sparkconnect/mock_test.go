package sparkconnect

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
)

// mock is a Spark Connect server on 127.0.0.1 that answers every query with the same rows.
type mock struct {
	*grpc.Server
	port string
	rows []byte
	// intercept, if set, sees each request as JSON, and may answer it with an error.
	intercept func(ctx context.Context, request string) error

	mu    sync.Mutex
	calls []call
}

type call struct {
	method, request string
	headers         metadata.MD
}

func startMock(t *testing.T, options ...grpc.ServerOption) *mock {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	m := &mock{}
	_, m.port, _ = net.SplitHostPort(listener.Addr().String())
	m.setRows(t, `[{"n": "1.50", "s": "a"}, {"n": null, "s": ""}]`)
	m.Server = grpc.NewServer(append(options, grpc.UnknownServiceHandler(m.handle))...)
	go func() { _ = m.Serve(listener) }()
	t.Cleanup(m.Stop)
	return m
}

func (m *mock) setRows(t *testing.T, rows string) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: &arrow.Decimal128Type{Precision: 12, Scale: 2}, Nullable: true}, {Name: "s", Type: arrow.BinaryTypes.String},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	require.NoError(t, err)
	var encoded bytes.Buffer
	writer := ipc.NewWriter(&encoded, ipc.WithSchema(schema))
	require.NoError(t, writer.Write(batch))
	require.NoError(t, writer.Close())
	m.rows = encoded.Bytes()
}

func (m *mock) handle(_ any, stream grpc.ServerStream) error {
	full, _ := grpc.MethodFromServerStream(stream)
	method := path.Base(full)
	request, err := newMessage(method+"Request", map[string]any{})
	if err != nil {
		return err
	}
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(protojson.Format(request))); err != nil {
		return err
	}
	text := compact.String()
	headers, _ := metadata.FromIncomingContext(stream.Context())
	m.mu.Lock()
	m.calls = append(m.calls, call{method, text, headers})
	m.mu.Unlock()
	if m.intercept != nil {
		if err := m.intercept(stream.Context(), text); err != nil {
			return err
		}
	}

	fields := map[string]any{"session_id": request.(interface{ GetSessionId() string }).GetSessionId()}
	switch {
	case strings.Contains(text, `"getAll"`):
		fields["pairs"] = []map[string]string{{"key": "spark.app.id", "value": "app"}, {"key": "spark.shuffle.compress", "value": "false"}}
	case method == "AnalyzePlan":
		fields["explain"] = map[string]string{"explain_string": "== Physical Plan ==\nLocalTableScan [n#1, s#2]\n"}
	case strings.Contains(text, `"root"`) && strings.Contains(text, "select"):
		fields["arrow_batch"] = map[string]any{"data": m.rows}
	}
	response, err := newMessage(method+"Response", fields)
	if err != nil {
		return err
	}
	return stream.SendMsg(response)
}

// requests returns those made of one method, one a line.
func (m *mock) requests(method string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var lines []string
	for _, c := range m.calls {
		if c.method == method {
			lines = append(lines, c.request)
		}
	}
	return strings.Join(lines, "\n")
}
