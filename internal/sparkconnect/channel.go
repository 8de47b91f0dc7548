package sparkconnect

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const service = "/spark.connect.SparkConnectService/"

// channel is the connection that all sessions share. It is the client library's channel.Builder.
type channel struct {
	*Address
	conn *grpc.ClientConn
}

func (c *channel) Build(context.Context) (*grpc.ClientConn, error) { return c.conn, nil }
func (c *channel) User() string                                    { return c.user }
func (c *channel) UserAgent() string                               { return c.userAgent }

// Headers are added by the interceptors instead, because the library leaves them off some calls.
func (c *channel) Headers() map[string]string { return nil }

// SessionId is not used by the library, which makes its own.
func (c *channel) SessionId() string { return "" }

// dial prepares the connection, which is made at the first call. config is nil outside tests, for the system's certificates.
func dial(address *Address, config *tls.Config) (*channel, error) {
	c := &channel{Address: address}
	transport := insecure.NewCredentials()
	if address.useTLS {
		transport = credentials.NewTLS(config)
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(address.maxMessageSize)),
		grpc.WithUnaryInterceptor(c.interceptCall), grpc.WithStreamInterceptor(c.interceptStream),
	}
	if address.keepAlive > 0 {
		options = append(options, grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: address.keepAlive, Timeout: address.keepAliveTimeout}))
	}
	var err error
	c.conn, err = grpc.NewClient("passthrough:///"+net.JoinHostPort(address.host, address.port), options...)
	return c, err
}

func (c *channel) withHeaders(ctx context.Context) context.Context {
	headers := metadata.New(c.headers)
	if c.token != "" {
		headers.Set("authorization", "Bearer "+c.token)
	}
	return metadata.NewOutgoingContext(ctx, headers)
}

// requests notes the ids that the library gives a session and its operations, and does not tell.
type requests struct {
	session    string
	operations []string
}

type requestsKey struct{}

func (r *requests) watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, requestsKey{}, r)
}

func noteRequest(ctx context.Context, request any) {
	r, watched := ctx.Value(requestsKey{}).(*requests)
	if !watched {
		return
	}
	if message, ok := request.(interface{ GetSessionId() string }); ok {
		r.session = message.GetSessionId()
	}
	if message, ok := request.(interface{ GetOperationId() string }); ok {
		r.operations = append(r.operations, message.GetOperationId())
	}
}

func (c *channel) interceptCall(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	noteRequest(ctx, request)
	return invoke(c.withHeaders(ctx), method, request, reply, conn, options...)
}

func (c *channel) interceptStream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := open(c.withHeaders(ctx), desc, conn, method, options...)
	if err != nil {
		return nil, err
	}
	return watchedStream{stream, func(request any) { noteRequest(ctx, request) }}, nil
}

type watchedStream struct {
	grpc.ClientStream
	note func(request any)
}

func (s watchedStream) SendMsg(request any) error {
	s.note(request)
	return s.ClientStream.SendMsg(request)
}

// tell makes a call that the library has no method for. It is for tidying up, so it outlives a cancelled context, though not by long.
func (c *channel) tell(ctx context.Context, method, session string, fields map[string]any) error {
	fields["session_id"], fields["user_context"] = session, map[string]string{"user_id": c.user}
	request, err := newMessage(method+"Request", fields)
	if err != nil {
		return err
	}
	reply, err := newMessage(method+"Response", map[string]any{})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return c.conn.Invoke(ctx, service+method, request, reply)
}

// newMessage builds one of Spark Connect's messages by name, as the library keeps their Go types to itself.
func newMessage(name string, fields map[string]any) (proto.Message, error) {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + name))
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	message := kind.New().Interface()
	return message, protojson.Unmarshal(text, message)
}
