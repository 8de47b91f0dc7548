package ci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/aqebench/aqebench/results"
)

// Suite is what a worker process runs.
type Suite interface {
	// Record runs every case without timing it.
	Record(ctx context.Context) (*results.Run, error)
	// Sample times one execution of the case with this ID.
	Sample(ctx context.Context, id string) (results.Sample, error)
}

// A worker answers each JSON request on its input with one JSON response.
// The two ends are built from different commits, so an operation or a field may be added but never changed.
const (
	opRecord        = "record"
	opSample        = "sample"
	opStartProfiles = "start-profiles"
	opStopProfiles  = "stop-profiles"
)

type request struct {
	Op   string `json:"op"`
	Case string `json:"case,omitempty"`
}

type response struct {
	Error    string           `json:"error,omitempty"`
	Run      *results.Run     `json:"run,omitempty"`
	Sample   results.Sample   `json:"sample,omitzero"`
	Profiles results.Profiles `json:"profiles,omitzero"`
}

// Serve makes this process a worker of the gate, until its input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, suite Suite) error {
	requests, responses := json.NewDecoder(in), json.NewEncoder(out)
	var profiler *results.Profiler
	for {
		var req request
		if err := requests.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var answer response
		var err error
		switch {
		case req.Op == opRecord:
			answer.Run, err = suite.Record(ctx)
		case req.Op == opSample:
			answer.Sample, err = suite.Sample(ctx, req.Case)
		case req.Op == opStartProfiles:
			profiler, err = results.StartProfiler()
		case req.Op == opStopProfiles && profiler != nil:
			answer.Profiles, err = profiler.Stop()
		default:
			err = fmt.Errorf("unexpected request %q", req.Op)
		}
		if err != nil {
			answer.Error = err.Error()
		}
		if err := responses.Encode(answer); err != nil {
			return err
		}
	}
}
