package sparkrest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ui serves what Spark 4.1.2 answered for a self-join with a subquery, a switch to broadcast and a sort, as execution 7.
type ui struct {
	responses map[string]json.RawMessage
	// first and last are the ids that the list of executions holds.
	first, last int
	// lost, unless 0, is an id that makes Spark refuse any list that would hold it.
	lost      int
	statement Statement
	// earlier holds the answers for the execution while the UI lags behind it.
	earlier []string
}

func serve(t *testing.T) (*ui, *Client) {
	u := &ui{last: 7}
	text, err := os.ReadFile("testdata/responses.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &u.responses))
	var job struct{ JobTags []string }
	require.NoError(t, json.Unmarshal(u.responses["jobs/4"], &job))
	ids := strings.Split(job.JobTags[0], "_")
	u.statement = Statement{Session: ids[len(ids)-3], Operations: ids[len(ids)-1:], After: -1}

	server := httptest.NewServer(u)
	t.Cleanup(server.Close)
	_, err = Open(t.Context(), server.URL, "another-app")
	require.ErrorContains(t, err, "is not the UI of the Connect server's application")
	client, err := Open(t.Context(), server.URL, "app")
	require.NoError(t, err)
	return u, client
}

func (u *ui) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, ok := strings.CutPrefix(r.URL.Path, "/api/v1/applications/app")
	switch path = strings.Trim(path, "/"); {
	case ok && path == "":
		fmt.Fprint(w, `{"attempts":[{"appSparkVersion":"4.1.2"}]}`)
	case ok && path == "sql":
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		length, err := strconv.Atoi(r.FormValue("length"))
		if err != nil {
			length = 20
		}
		page := []map[string]any{}
		for id := u.first + offset; id <= u.last && len(page) < length; id++ {
			if id == u.lost && id != 0 {
				http.NotFound(w, r)
				return
			}
			page = append(page, map[string]any{"id": id, "description": map[bool]string{true: u.statement.Session}[id == 7]})
		}
		_ = json.NewEncoder(w).Encode(page)
	case ok && path == "sql/7" && len(u.earlier) > 0:
		fmt.Fprint(w, u.earlier[0])
		u.earlier = u.earlier[1:]
	case ok && u.responses[path] != nil:
		_, _ = w.Write(u.responses[path])
	default:
		http.NotFound(w, r)
	}
}

func TestExecutionGivesEachStageItsTasks(t *testing.T) {
	u, client := serve(t)
	assert.Equal(t, "4.1.2", client.Version)
	execution, plan, err := client.Execution(t.Context(), u.statement)
	require.NoError(t, err)
	assert.Contains(t, plan, "== Initial Plan ==")

	record := execution.Record()
	var stages []string
	for _, s := range record.Stages {
		stages = append(stages, fmt.Sprintf("%v: %s, %d tasks, %d rows, reused %t, dropped %t, reads %v", s.StageRef, s.Kind, len(s.Tasks), s.Rows, s.Reused, s.Dropped, s.Inputs))
	}
	assert.Equal(t, []string{
		"stage 6: result, 1 tasks, 0 rows, reused false, dropped false, reads [stage 5]",
		"stage 5: shuffle, 4 tasks, 659 rows, reused false, dropped false, reads [stage 0 stage 2 subquery 1 stage 1 stage 4]",
		"stage 0: shuffle, 2 tasks, 60000 rows, reused false, dropped false, reads []",
		"stage 2: shuffle, 0 tasks, 60000 rows, reused true, dropped false, reads [stage 0]",
		"stage 4: broadcast, 1 tasks, 659 rows, reused false, dropped false, reads [stage 3]",
		"stage 3: shuffle, 2 tasks, 659 rows, reused false, dropped false, reads []",
		"subquery 1 stage 1: result, 1 tasks, 0 rows, reused false, dropped false, reads [subquery 1 stage 0]",
		"subquery 1 stage 0: shuffle, 2 tasks, 2 rows, reused false, dropped false, reads []",
		"stage 7: result, 4 tasks, 0 rows, reused false, dropped true, reads []", // the range shuffle's sample
	}, stages)
	assert.ElementsMatch(t, []string{"CoalesceShufflePartitions", "OptimizeShuffleWithLocalRead", "ReuseExchange", "SwitchToBroadcast"}, record.FiredRules())
	assert.NotContains(t, record.InitialPlan, "BroadcastHashJoin")
}

func TestExecutionIsFoundPastOneThatSparkHasLost(t *testing.T) {
	u, client := serve(t)
	u.lost = 6
	execution, _, err := client.Execution(t.Context(), u.statement)
	require.NoError(t, err)
	assert.EqualValues(t, 7, execution.ID)
}

func TestExecutionIgnoresOtherStatements(t *testing.T) {
	u, client := serve(t)
	for name, s := range map[string]Statement{
		"another session":   {Session: "other", Operations: u.statement.Operations, After: -1},
		"another operation": {Session: u.statement.Session, Operations: []string{"other"}, After: -1},
		"found before":      {Session: u.statement.Session, Operations: u.statement.Operations, After: 7},
	} {
		_, _, err := client.Execution(t.Context(), s)
		assert.ErrorIs(t, err, ErrNotYet, name)
	}
}

func TestExecutionWithoutJobs(t *testing.T) {
	u, client := serve(t)
	u.responses["sql/7"] = []byte(`{"id": 7, "status": "COMPLETED", "planDescription": "== Physical Plan ==\nExecute CreateViewCommand\n   +- CreateViewCommand v"}`)
	_, _, err := client.Execution(t.Context(), u.statement)
	require.ErrorIs(t, err, ErrNotYet, "an earlier command is not the query")

	u.responses["sql/7"] = []byte(`{"id": 7, "status": "COMPLETED", "planDescription": "== Physical Plan ==\nRange (0, 0, step=1, splits=2)"}`)
	execution, _, err := client.Execution(t.Context(), u.statement)
	require.NoError(t, err)
	assert.Equal(t, "Range (0, 0, step=1, splits=2)", execution.FinalPlan)
}

func TestWaitsForAUIThatLags(t *testing.T) {
	u, client := serve(t)
	const plan = `"id": 7, "status": "COMPLETED", "planDescription": "== Physical Plan ==\nRange (0, 9, step=1, splits=2)"`
	u.earlier = []string{`{"duration": 5, ` + plan + `}`, `{"duration": 55, ` + plan + `}`}
	_, _, err := client.Execution(t.Context(), u.statement)
	require.ErrorIs(t, err, ErrNotYet, "it has no job so far, but has not ended")

	betweenJobs := `{"successJobIds": [4], ` + plan + `}`
	u.earlier = []string{betweenJobs, betweenJobs}
	execution, _, err := client.Execution(t.Context(), u.statement)
	require.NoError(t, err)
	assert.Contains(t, execution.FinalPlan, "BroadcastHashJoin")

	u.earlier = slices.Repeat([]string{`{"id": 7, "successJobIds": [4], "planDescription": "== Physical Plan ==\nEmptyRelation"}`}, 100)
	execution, _, err = client.Execution(t.Context(), u.statement)
	require.NoError(t, err)
	assert.Equal(t, "EmptyRelation", execution.FinalPlan, "a plan without metrics ends too")

	u.earlier = []string{`{"id": 7, "successJobIds": [4], "planDescription": ""}`}
	_, _, err = client.Execution(t.Context(), u.statement)
	require.ErrorContains(t, err, "lost the plan")

	u.earlier, client.Patience = []string{betweenJobs, betweenJobs}, 0
	_, _, err = client.Execution(t.Context(), u.statement)
	assert.ErrorContains(t, err, "has not heard of the end")
}

func TestForgottenTasksAreNeverLeftOut(t *testing.T) {
	u, client := serve(t)
	u.responses["jobs/5"] = []byte(`{"stageIds": [999], "numCompletedIndices": 2}`)
	_, _, err := client.Execution(t.Context(), u.statement)
	assert.ErrorContains(t, err, "spark.ui.retainedTasks")
}

func TestListSurvivesPagingAndForgetting(t *testing.T) {
	u, client := serve(t)
	u.last = 499
	listed, err := client.listSince(t.Context(), -1)
	require.NoError(t, err)
	assert.Len(t, listed, 500)

	u.first, u.last = 300, 900
	listed, err = client.listSince(t.Context(), 499)
	require.NoError(t, err)
	assert.LessOrEqual(t, listed[0].ID, int64(500))
}

func TestParseTotal(t *testing.T) {
	assert.EqualValues(t, 1234567, parseTotal("1,234,567"))
	assert.EqualValues(t, 1536, parseTotal("1536.0 B"))
	assert.EqualValues(t, 5<<19, parseTotal("total (min, med, max (stageId: taskId))\n2.5 MiB (1.0 KiB, 2.0 KiB, 2.0 MiB (stage 0.0: task 0))"))
}
