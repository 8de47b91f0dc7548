package sparkconnect

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/apache/spark-connect-go/spark/sparkerrors"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/internal/sparkrun"
)

var (
	// The parser and the analyzer count a position from 0, and a run-time error from 1.
	errorPlace     = regexp.MustCompile(`line (\d+),? (pos|position) (\d+)`)
	errorCondition = regexp.MustCompile(`\[([A-Z][A-Z_0-9]+(?:\.[A-Z_0-9]+)*)\] `)
)

// explain turns the library's error into one for people: Spark's own where it refused or failed, and otherwise what became of the connection.
func (c *channel) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure, ok := errors.AsType[*sparkerrors.SparkError](err)
	if !ok {
		var wrapped interface {
			error
			GRPCStatus() *status.Status
		}
		if !errors.As(err, &wrapped) {
			return err
		}
		failure = sparkerrors.FromRPCError(wrapped)
	}
	message := c.hideToken(failure.Message)
	switch failure.Code {
	case codes.Unavailable:
		if c.token != "" && strings.Contains(message, "does not look like a TLS handshake") {
			return fmt.Errorf("the Spark Connect server at %v does not speak TLS, which a token requires unless the host is named localhost", c.Address)
		}
		return fmt.Errorf("the Spark Connect server at %v cannot be reached, or the connection was lost: %s", c.Address, message)
	case codes.Unauthenticated, codes.PermissionDenied:
		return fmt.Errorf("the Spark Connect server at %v refused the credentials; check the token: %s", c.Address, message)
	case codes.ResourceExhausted:
		return fmt.Errorf("%v: %s; grpc_max_message_size in the connection string raises this client's limit", c.Address, message)
	case codes.Internal, codes.Unknown:
		return sparkError(failure.ErrorClass, message)
	}
	return fmt.Errorf("the Spark Connect server at %v answered %v: %s", c.Address, failure.Code, message)
}

// sparkError keeps the condition, the first line and the place of one of Spark's messages.
func sparkError(condition, message string) *types.Error {
	text := sparkrun.FirstLine(message)
	if match := errorCondition.FindStringSubmatchIndex(text); match != nil && (condition == "" || match[0] == 0) {
		condition, text = text[match[2]:match[3]], text[match[1]:]
	}
	if condition == "" {
		condition = "SPARK_ERROR"
	}
	text, _, _ = strings.Cut(text, " SQLSTATE: ")
	failure := &types.Error{Condition: condition, Message: text}
	if place := errorPlace.FindStringSubmatch(message); place != nil {
		failure.Line, _ = strconv.Atoi(place[1])
		if failure.Column, _ = strconv.Atoi(place[3]); place[2] == "pos" {
			failure.Column++
		}
	}
	return failure
}

// placeInScript makes an error's place count from the start of the script, and not of its statement.
func placeInScript(err error, start sql.Pos) error {
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.Line > 0 {
		if failure.Line == 1 {
			failure.Column += start.Column - 1
		}
		failure.Line += start.Line - 1
	}
	return err
}
