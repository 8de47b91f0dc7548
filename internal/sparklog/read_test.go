package sparklog

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/sparkrun"
)

const header = `{"Event":"SparkListenerLogStart","Spark Version":"3.1.2"}
{"Event":"SparkListenerEnvironmentUpdate","Spark Properties":{"spark.redaction.regex":"(?i)private","spark.sql.catalog.a.password":"p","spark.sql.x":"url?token=t","spark.sql.private":"v","spark.sql.catalog.a.url":"jdbc:x","spark.sql.shuffle.partitions":"8","spark.driver.host":"h"}}
`

// query is an execution in Spark 3.1's spelling, whose one task fails and then succeeds.
func query(id int) string {
	return strings.ReplaceAll(`{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart","executionId":NUMBER,"time":1000,"sparkPlanInfo":{"nodeName":"CustomShuffleReader","simpleString":"CustomShuffleReader coalesced","children":[{"nodeName":"Exchange","simpleString":"Exchange hashpartitioning(k#1, 8), REPARTITION_WITH_NUM, [id=#9]","metrics":[{"name":"data size","accumulatorId":5}]}]}}
{"Event":"SparkListenerJobStart","Stage Infos":[{"Stage ID":NUMBER,"Number of Tasks":1}],"Properties":{"spark.sql.execution.id":"NUMBER"}}
{"Event":"SparkListenerTaskEnd","Stage ID":NUMBER,"Task End Reason":{"Reason":"ExecutorLostFailure","Loss Reason":"out of memory"},"Task Info":{"Task ID":1,"Launch Time":1000,"Finish Time":1900}}
{"Event":"SparkListenerTaskEnd","Stage ID":NUMBER,"Task End Reason":{"Reason":"Success"},"Task Info":{"Task ID":2,"Launch Time":2000,"Finish Time":2100,"Accumulables":[{"ID":5,"Name":"data size","Update":"64"},{"ID":6,"Name":"mine","Update":["a"]}]}}
{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd","executionId":NUMBER,"time":3000}
`, "NUMBER", fmt.Sprint(id))
}

// read writes the files into a folder and reads that.
func read(t *testing.T, files map[string]string) (ids []int64, last *sparkrun.Execution, app *Application, err error) {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	app, err = Read(t.Context(), dir, func(_ *Application, e *sparkrun.Execution) { ids, last = append(ids, e.ID), e })
	return ids, last, app, err
}

func zstdOf(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func gzipOf(t *testing.T, text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return packed.String()
}

func TestEveryFormGivesTheSameExecution(t *testing.T) {
	log := header + query(1)
	for name, content := range map[string]string{
		"plain": log, "zstd": zstdOf(log), "gzip": gzipOf(t, log),
		"from Windows":   "\ufeff" + strings.ReplaceAll(log, "\n", "\r\n\r\n"),
		"through a tool": strings.ReplaceAll(log, `{"Event":"`, `{"a": 1, "Event": "`),
	} {
		t.Run(name, func(t *testing.T) {
			_, e, app, err := read(t, map[string]string{"app.inprogress": content})
			require.NoError(t, err)
			assert.Empty(t, app.Warnings)
			assert.Equal(t, "AQEShuffleRead coalesced\n+- Exchange hashpartitioning(k#1, 8), REPARTITION_WITH_NUM, [id=#9]", e.FinalPlan)
			scheme, partitions, origin := e.Root.Shuffle().Partitioning()
			assert.Equal(t, []any{"hashpartitioning", 8, "REPARTITION_BY_NUM"}, []any{scheme, partitions, origin})
			assert.EqualValues(t, 64, e.Root.Shuffle().Total(sparkrun.DataSize))
			assert.Equal(t, "ExecutorLostFailure: out of memory", e.Stages[0].Attempts[0].Failure)
			assert.EqualValues(t, 100, e.Stages[0].Tasks()[0].Duration, "the attempt that succeeded")
			assert.Equal(t, map[string]string{
				"spark.sql.catalog.a.password": sparkrun.Redacted, "spark.sql.x": sparkrun.Redacted, "spark.sql.private": sparkrun.Redacted,
				"spark.sql.catalog.a.url":      sparkrun.Redacted,
				"spark.sql.shuffle.partitions": "8",
			}, e.Settings)
		})
	}
}

func TestRollingFolder(t *testing.T) {
	ids, _, app, err := read(t, map[string]string{
		"appstatus_app": "", ".events_9_app.crc": "x",
		"events_8_app.zstd": zstdOf(query(7)), "events_9_app.zstd": zstdOf(query(8)), "events_9_app.zstd.compact": zstdOf(header + query(9)),
		"events_10_app.zstd": zstdOf(query(10)), "events_12_app.zstd": zstdOf(query(12)),
	})
	require.NoError(t, err)
	assert.Equal(t, []int64{9, 10, 12}, ids)
	require.Len(t, app.Warnings, 1)
	assert.Contains(t, app.Warnings[0], "no events_11 file")
}

func TestCutOffLogKeepsWhatCameBefore(t *testing.T) {
	whole, rest := header+query(1), query(2)
	for name, content := range map[string]string{
		"plain": whole + rest[:100], "zstd": zstdOf(whole) + zstdOf(rest)[:40], "gzip": gzipOf(t, whole) + gzipOf(t, rest)[:40],
	} {
		ids, _, app, err := read(t, map[string]string{"app": content})
		require.NoError(t, err, name)
		assert.Equal(t, []int64{1}, ids, name)
		assert.NotEmpty(t, app.Warnings, name)
		assert.False(t, app.Ended)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for content, cause := range map[string]string{
		"LZ4Block....": "compressed with lz4", "\x82SNAPPY\x00": "compressed with snappy", "ZV\x01": "compressed with lzf", "PK\x03\x04": "zip archive",
		"\xff\xfe{\x00": "UTF-16", "": "holds no event", strings.Repeat("a,b\n", 100): "not a Spark event log",
	} {
		_, _, _, err := read(t, map[string]string{"app": content})
		assert.ErrorContains(t, err, cause)
	}
	_, _, _, err := read(t, map[string]string{"app-1": header, "app-2": header})
	assert.ErrorContains(t, err, "name one of the 2 entries")
}

func TestCancel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app")
	require.NoError(t, os.WriteFile(path, []byte(header), 0o644))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Read(ctx, path, nil)
	assert.ErrorIs(t, err, context.Canceled)
}
