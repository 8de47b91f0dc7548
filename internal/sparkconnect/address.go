package sparkconnect

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// Address is a parsed connection string: sc://HOST:PORT/;NAME=VALUE;...
//
// The client library has a parser of its own, which ignores use_ssl, drops a value that holds an equals sign,
// and repeats the whole string, token included, in its errors.
type Address struct {
	host, port      string
	token           string
	useTLS          bool
	user, userAgent string
	headers         map[string]string
	maxMessageSize  int
	// keepAlive is the quiet time before a ping, or 0 for no pings.
	keepAlive, keepAliveTimeout time.Duration
}

// ParseAddress reads a connection string. Its errors never repeat a parameter's value.
func ParseAddress(text string) (*Address, error) {
	location, parameters, _ := strings.Cut(strings.TrimSpace(text), ";")
	u, err := url.Parse(location)
	if err != nil || u.Scheme != "sc" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("a connection string looks like sc://HOST:PORT or sc://HOST:PORT/;NAME=VALUE;NAME=VALUE")
	}
	a := &Address{
		host: u.Hostname(), port: cmp.Or(u.Port(), "15002"), token: os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN"),
		user: cmp.Or(os.Getenv("USER"), "aqebench"), userAgent: cmp.Or(os.Getenv("SPARK_CONNECT_USER_AGENT"), "aqebench"),
		headers: map[string]string{}, maxMessageSize: 128 << 20,
		// Unless configured otherwise, a gRPC server hangs up on a client that pings more often than every five minutes.
		keepAlive: 6 * time.Minute, keepAliveTimeout: 20 * time.Second,
	}
	pings := true
	for i, parameter := range strings.FieldsFunc(parameters, func(r rune) bool { return r == ';' }) {
		name, escaped, ok := strings.Cut(parameter, "=")
		value, err := url.PathUnescape(escaped)
		if !ok || name == "" || err != nil {
			return nil, fmt.Errorf("parameter %d of the connection string must be NAME=VALUE, with %% only in escapes", i+1)
		}
		switch name {
		case "grpc_keepalive_enabled":
			pings, err = strconv.ParseBool(value)
		case "session_id":
			return nil, errors.New("session_id cannot be given: each benchmark and each golden case needs a session of its own")
		default:
			err = a.set(name, value)
		}
		if err != nil {
			return nil, fmt.Errorf("the connection string's %s has a value of the wrong kind", name)
		}
	}
	if !pings {
		a.keepAlive = 0
	}
	// As in Spark's own clients, a token turns TLS on, except towards localhost by that name.
	a.useTLS = a.useTLS || a.token != "" && a.host != "localhost"
	return a, nil
}

func (a *Address) set(name, value string) (err error) {
	switch name {
	case "token":
		a.token = value
	case "use_ssl":
		a.useTLS, err = strconv.ParseBool(value)
	case "user_id":
		a.user = value
	case "user_agent":
		a.userAgent = value
	case "grpc_max_message_size":
		var size uint64
		size, err = strconv.ParseUint(value, 10, 31)
		a.maxMessageSize = int(size)
	case "grpc_keepalive_time_ms":
		a.keepAlive, err = time.ParseDuration(value + "ms")
	case "grpc_keepalive_timeout_ms":
		a.keepAliveTimeout, err = time.ParseDuration(value + "ms")
	case "grpc_keepalive_without_calls": // Pings are sent only during calls.
	default:
		a.headers[name] = value
	}
	return err
}

// String is the server's address, without any parameter.
func (a *Address) String() string { return "sc://" + net.JoinHostPort(a.host, a.port) }

// DefaultUI is where Spark puts its UI unless told otherwise.
func (a *Address) DefaultUI() string { return "http://" + net.JoinHostPort(a.host, "4040") }

// hideToken takes the token out of a text that a server may have put it in.
func (a *Address) hideToken(text string) string {
	if a.token == "" {
		return text
	}
	return strings.ReplaceAll(text, a.token, "(token)")
}
