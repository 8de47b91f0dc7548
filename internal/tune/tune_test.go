package tune

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

const (
	tables = `create temp view dim as select id % 50000 k, id v from range(0, 50000, 1, 4);
		create temp view hot as select if(id % 10 < 8, 7, id % 50000) k, id a, -id b from range(0, 1000000, 1, 16);`
	hotJoin = tables + "select max(a + b + v) from hot join dim using (k)"
)

func options(script string, settings changes) Options {
	base := changes{conf.BroadcastSize.Key: "-1", conf.ShuffleCompress.Key: "false"}
	return Options{Script: script, Slots: 8, Engine: backend.Local{}, Setup: backend.Setup{Settings: backend.Merge(base, settings)}}
}

func search(t *testing.T, script string, settings changes) *Advice {
	advice, err := Search(t.Context(), options(script, settings))
	require.NoError(t, err)
	return advice
}

func TestAdviceComesTrue(t *testing.T) {
	advice := search(t, hotJoin, nil)
	assert.Contains(t, advice.Settings, conf.SkewThreshold.Key)
	assert.Less(t, 4*advice.After.LargestBytes, advice.Before.LargestBytes)
	assert.Less(t, advice.After.Makespan, advice.Before.Makespan)
	assert.Greater(t, advice.Replays, 10*advice.Runs)
	for _, effect := range advice.Effects {
		assert.True(t, effect.MakespanWithout > advice.After.Makespan || effect.LargestBytesWithout > advice.After.LargestBytes, "%s earns its place", effect.Key)
	}
	assert.Contains(t, advice.Text(), "--conf "+conf.SkewThreshold.Key+"="+advice.Settings[conf.SkewThreshold.Key]+"\n")

	opts := options(hotJoin, changes{conf.DefaultParallelism.Key: "8"})
	session, err := opts.Setup.Open(t.Context(), opts.Engine, advice.Settings)
	require.NoError(t, err)
	defer func() { assert.NoError(t, session.Close()) }()
	result, err := backend.Last(t.Context(), session, hotJoin, backend.Options{})
	require.NoError(t, err)
	for _, shape := range advice.After.Stages {
		at := slices.IndexFunc(result.Query.Stages, func(s results.Stage) bool { return s.StageRef == shape.Stage })
		assert.Len(t, result.Query.Stages[at].Tasks, shape.Partitions)
	}
}

func TestSplitUnderAnAggregateIsForced(t *testing.T) {
	advice := search(t, tables+"select k, max(a + b + v) from hot join dim using (k) group by k", nil)
	assert.Equal(t, "true", advice.Settings[conf.ForceSkewJoin.Key])
}

func TestSwitchesBackOnWhatWasOff(t *testing.T) {
	advice := search(t, "set "+conf.SkewJoin.Key+"=false;"+hotJoin, changes{conf.Adaptive.Key: "false"})
	assert.Equal(t, "true", advice.Settings[conf.Adaptive.Key])
	assert.Equal(t, "true", advice.Settings[conf.SkewJoin.Key])
	assert.Contains(t, advice.Text(), "the script sets "+conf.SkewJoin.Key+" itself")
}

func TestLeavesWhatNothingHelps(t *testing.T) {
	for _, query := range []string{"select max(a + b + v) from hot full join dim using (k)", "select * from range(10)"} {
		advice := search(t, tables+query, nil)
		assert.Empty(t, advice.Settings)
		assert.Equal(t, advice.Before, advice.After)
		assert.Contains(t, advice.Text(), "Leave it")
	}
}

func TestLeavesEvenData(t *testing.T) {
	advice := search(t, tables+"select max(id + v) from range(0, 1000000, 1, 16) join dim on k = id % 50000", nil)
	assert.Empty(t, advice.Settings)
}

func TestFindsSkewThatAveragedSizesHide(t *testing.T) {
	advice := search(t, hotJoin, changes{conf.ShufflePartitions.Key: "2400"})
	assert.Equal(t, "2000", advice.Settings[conf.ShufflePartitions.Key])
	assert.Less(t, 4*advice.After.LargestBytes, advice.Before.LargestBytes)
}

func TestWarnsWhenTheLargestTaskGrows(t *testing.T) {
	advice := search(t, "select id % 5000, count(*) from range(20000) group by 1", changes{conf.Coalesce.Key: "false", conf.ShufflePartitions.Key: "1000"})
	assert.Equal(t, changes{conf.Coalesce.Key: "true"}, advice.Settings)
	assert.Contains(t, advice.Text(), "Warning: the largest task grows")
}

func TestScriptWithoutAQuery(t *testing.T) {
	_, err := Search(t.Context(), options(tables, nil))
	assert.ErrorContains(t, err, "no query to tune")
}
