// Package sparkrest reads a finished query's plans and tasks from the REST API of Spark's web UI.
package sparkrest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/aqebench/aqebench/internal/sparkrun"
)

// ErrNotYet says that the UI, which hears of a query some time after its client, does not list it so far.
var ErrNotYet = errors.New("the UI does not list the query")

var errNotFound = errors.New("404 Not Found")

// droppedStagePatience bounds the wait for stages that a re-plan dropped. Spark lets them run, and they would slow the next query.
const droppedStagePatience = 5 * time.Minute

// metricsPatience is how long an ended execution may take to show metrics that it perhaps does not have.
const metricsPatience = 300 * time.Millisecond

// Client reads one application's status. It is safe for concurrent use.
type Client struct {
	// Version is Spark's.
	Version string
	// Patience is how long the UI may take to hear of a query that has ended.
	Patience time.Duration
	app      *url.URL
	http     *http.Client

	mu sync.Mutex
	// offset is a place near the end of the list of executions, which only grows at its end and shrinks at its start.
	offset int
}

// Open checks that the UI at address is that of the application with the given id.
func Open(ctx context.Context, address, appID string) (*Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the address of Spark's UI must look like http://HOST:4040")
	}
	c := &Client{Patience: time.Minute, app: base.JoinPath("api/v1/applications", url.PathEscape(appID)), http: &http.Client{Timeout: 2 * time.Minute}}
	var app struct {
		Attempts []struct{ AppSparkVersion string }
	}
	if err := c.get(ctx, "", nil, &app); errors.Is(err, errNotFound) {
		return nil, fmt.Errorf("%s is not the UI of the Connect server's application, %s", base.Redacted(), appID)
	} else if err != nil {
		return nil, err
	}
	if len(app.Attempts) > 0 {
		c.Version = app.Attempts[0].AppSparkVersion
	}
	return c, nil
}

func (c *Client) get(ctx context.Context, path string, query url.Values, into any) error {
	address := c.app.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach Spark's UI: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	const mostBytes = 1 << 30
	switch response.StatusCode {
	case http.StatusOK:
		err = json.NewDecoder(io.LimitReader(response.Body, mostBytes)).Decode(into)
	case http.StatusNotFound:
		err = errNotFound
	default:
		err = errors.New(response.Status)
	}
	if err != nil {
		return fmt.Errorf("reading %s from Spark's UI: %w", address.Redacted(), err)
	}
	return nil
}

// Statement identifies what a Spark Connect client asked for.
type Statement struct {
	Session string
	// Operations are the ids of its requests, which Spark puts into the tags of their jobs.
	Operations []string
	// After is the id of the session's last execution before it, or -1.
	After int64
}

type executionData struct {
	ID                                         int64
	Description, PlanDescription               string
	SubmissionTime                             timestamp
	Duration                                   int64
	RunningJobIDs, SuccessJobIDs, FailedJobIDs []int
	Nodes                                      []nodeData
	Edges                                      []struct{ FromID, ToID int }
}

func (e *executionData) jobs() []int {
	return slices.Sorted(slices.Values(slices.Concat(e.RunningJobIDs, e.SuccessJobIDs, e.FailedJobIDs)))
}

// Execution returns the execution that did a statement's work, with the plan as Spark prints it.
// It waits for stages that the query left running, and returns ErrNotYet if there is no such execution so far.
func (c *Client) Execution(ctx context.Context, s Statement) (execution *sparkrun.Execution, plan string, err error) {
	data, err := c.find(ctx, s)
	if err != nil {
		return nil, "", err
	}
	if data, err = c.awaitEnd(ctx, data); err != nil {
		return nil, "", err
	}
	stages, err := c.stages(ctx, data.jobs())
	if err != nil {
		return nil, "", err
	}
	execution, err = assemble(data, stages)
	return execution, data.PlanDescription, err
}

// awaitEnd reads an execution again until the UI has heard all of it.
// Its status does not tell: COMPLETED says only that no job is running, which is also true between two jobs.
// Metrics do, since they are added up in the background once the execution has ended.
// A plan that AQE found empty may have none, and then the sign is a duration that has stopped growing.
func (c *Client) awaitEnd(ctx context.Context, data *executionData) (*executionData, error) {
	duration, grew := data.Duration, time.Now()
	for start := time.Now(); len(data.jobs()) > 0; {
		if data.PlanDescription == "" {
			return nil, fmt.Errorf("the UI has lost the plan of execution %d", data.ID)
		}
		if data.Duration != duration {
			duration, grew = data.Duration, time.Now()
		}
		measured := slices.ContainsFunc(data.Nodes, func(n nodeData) bool { return len(n.Metrics) > 0 }) ||
			time.Since(grew) > metricsPatience && strings.Contains(data.PlanDescription, "EmptyRelation")
		waited := time.Since(start)
		if measured && (len(data.RunningJobIDs) == 0 || waited > droppedStagePatience) {
			break
		}
		if !measured && waited > c.Patience {
			return nil, fmt.Errorf("the UI has not heard of the end of execution %d after %v; if the driver's log says that events were dropped, "+
				"raise spark.scheduler.listenerbus.eventqueue.capacity", data.ID, c.Patience)
		}
		var err error
		if data, err = c.again(ctx, data); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func (c *Client) again(ctx context.Context, data *executionData) (*executionData, error) {
	if err := Pause(ctx); err != nil {
		return nil, err
	}
	return c.details(ctx, data.ID)
}

// Pause waits between two looks at the UI.
func Pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(50 * time.Millisecond):
		return nil
	}
}

func (c *Client) details(ctx context.Context, id int64) (*executionData, error) {
	var data executionData
	return &data, c.get(ctx, fmt.Sprintf("sql/%d", id), url.Values{"details": {"true"}, "planDescription": {"true"}}, &data)
}

// find picks the statement's last execution. A write has two, of which the later, inner one holds the query.
func (c *Client) find(ctx context.Context, s Statement) (*executionData, error) {
	listed, err := c.listSince(ctx, s.After)
	if err != nil {
		return nil, err
	}
	for _, candidate := range slices.Backward(listed) {
		if candidate.ID <= s.After || !strings.Contains(candidate.Description, s.Session) {
			continue
		}
		data, err := c.details(ctx, candidate.ID)
		if err != nil {
			return nil, err
		}
		if len(data.jobs()) == 0 {
			// A query over nothing runs no job. Neither does an earlier command, such as CREATE VIEW.
			if isCommand(data) {
				continue
			}
			// Or the UI has yet to hear of its first job. Until an execution ends, its duration grows.
			later, err := c.again(ctx, data)
			if err == nil && (later.Duration != data.Duration || len(later.jobs()) > 0) {
				err = ErrNotYet
			}
			return later, err
		}
		var job struct{ JobTags []string }
		if err := c.get(ctx, fmt.Sprintf("jobs/%d", data.jobs()[0]), nil, &job); err != nil && !errors.Is(err, errNotFound) {
			return nil, err
		}
		tags := strings.Join(job.JobTags, ",")
		if slices.ContainsFunc(s.Operations, func(id string) bool { return strings.Contains(tags, id) }) {
			return data, nil
		}
	}
	return nil, ErrNotYet
}

// isCommand goes by the description, which is the start of the request, and by the plan in case that is cut short.
func isCommand(data *executionData) bool {
	return strings.Contains(data.Description, "command {") || strings.Contains(data.PlanDescription, "\nExecute ")
}

// listSince lists, without their plans, at least the executions after the given one.
func (c *Client) listSince(ctx context.Context, after int64) ([]executionData, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		page, err := c.list(ctx, c.offset)
		if errors.Is(err, errNotFound) {
			return c.listPastLost(ctx)
		} else if err != nil {
			return nil, err
		}
		if c.offset > 0 && (len(page) == 0 || after >= 0 && page[0].ID > after) {
			c.offset = 0 // Spark has forgotten old executions, and the rest have moved up.
			continue
		}
		const overlap = 50
		c.offset = max(c.offset+len(page)-overlap, 0)
		return page, nil
	}
}

func (c *Client) list(ctx context.Context, offset int) (page []executionData, err error) {
	// Without a length, Spark up to 4.1 gives 20.
	query := url.Values{"details": {"false"}, "planDescription": {"false"}, "offset": {fmt.Sprint(offset)}, "length": {fmt.Sprint(mostListed)}}
	err = c.get(ctx, "sql", query, &page)
	return page, err
}

const mostListed = 1_000_000

// listPastLost lists the executions after the last one whose graph Spark has forgotten, since it refuses any list that holds one.
func (c *Client) listPastLost(ctx context.Context) (page []executionData, err error) {
	err = ErrNotYet
	sort.Search(mostListed, func(skipped int) bool {
		listed, failure := c.list(ctx, c.offset+1+skipped)
		if errors.Is(failure, errNotFound) {
			return false
		}
		page, err = listed, failure
		return true
	})
	return page, err
}

// timestamp is a time in milliseconds since 1970.
type timestamp int64

func (t *timestamp) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("2006-01-02T15:04:05.000GMT", string(text))
	*t = timestamp(parsed.UnixMilli())
	return err
}
