package ci

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/aqebench/aqebench/results"
)

// worker is the gate's end of a process that calls Serve.
type worker struct {
	// name is the revision, for errors.
	name string
	argv []string
	dir  string

	process   *exec.Cmd
	interrupt context.CancelFunc
	requests  io.WriteCloser
	responses *json.Decoder
	stderr    bytes.Buffer
}

// exitGrace is how long a worker has to clean up, and to stop its jobs on a cluster, before it is killed.
const exitGrace = 5 * time.Second

func (w *worker) restart(ctx context.Context) error {
	w.stop()
	ctx, w.interrupt = context.WithCancel(ctx)
	process := exec.CommandContext(ctx, w.argv[0], w.argv[1:]...)
	w.stderr.Reset()
	process.Dir, process.Stderr, process.WaitDelay = w.dir, &w.stderr, exitGrace
	requests, err := process.StdinPipe()
	if err != nil {
		return err
	}
	responses, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	process.Cancel = func() error {
		_ = requests.Close() // all that an idle worker needs
		return process.Process.Signal(os.Interrupt)
	}
	if err := process.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", w.name, err)
	}
	w.process, w.requests, w.responses = process, requests, json.NewDecoder(responses)
	return nil
}

// stop ends the process, if there is one.
func (w *worker) stop() {
	if w == nil || w.process == nil {
		return
	}
	_ = w.requests.Close()
	overdue := time.AfterFunc(exitGrace, w.interrupt)
	_ = w.process.Wait() // a failure that matters has already shown as a missing response
	overdue.Stop()
	w.interrupt()
	w.process = nil
}

func (w *worker) call(ctx context.Context, req request) (response, error) {
	var answer response
	err := json.NewEncoder(w.requests).Encode(req)
	if err == nil {
		err = w.responses.Decode(&answer)
	}
	switch {
	case ctx.Err() != nil:
		return answer, context.Cause(ctx)
	case err != nil:
		w.stop()
		return answer, fmt.Errorf("%s stopped: %s", w.name, cmp.Or(string(bytes.TrimSpace(w.stderr.Bytes())), err.Error()))
	case answer.Error != "":
		return answer, fmt.Errorf("%s: %s", w.name, answer.Error)
	}
	return answer, nil
}

func (w *worker) sample(ctx context.Context, id string) (results.Sample, error) {
	answer, err := w.call(ctx, request{Op: opSample, Case: id})
	return answer.Sample, err
}

// record starts the process and runs every case once.
func (w *worker) record(ctx context.Context) (*results.Run, error) {
	if err := w.restart(ctx); err != nil {
		return nil, err
	}
	answer, err := w.call(ctx, request{Op: opRecord})
	if err != nil {
		return nil, err
	}
	return answer.Run, results.CheckFormat(w.name, answer.Run.Format, nil)
}
