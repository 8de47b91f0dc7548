package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
)

func TestAStageThatASubqueryHeardOfFirstIsKeptForTheMainQuery(t *testing.T) {
	const groups = "(select id % 7 as k, count(*) as n from range(0, 70, 1, 2) group by k)"
	session := tidySession(t, "spark", 0)
	result, rows := run(t, session, `select sum(x) from (select distinct id % 9 as x from range(0, 9, 1, 2) where id < (select max(n + k) - 13 from `+groups+`)
		union all select n + k from `+groups+`)`)
	assert.Equal(t, []string{"94"}, rows)
	assert.Contains(t, result.Query.FiredRules(), "ReuseExchange")
}

func TestAJoinThatTakesOverARepartitionShufflesOnce(t *testing.T) {
	session := tidySession(t, "max", 0)
	require.NoError(t, session.Set(conf.MaxBuildSize.Key, "0"))
	require.NoError(t, session.Set(conf.ChoosePartitions.Key, "false"))
	result, rows := run(t, session, `with w as (select /*+ repartition_by_range(a) */ id % 5 as a, id % 10 as b from range(20))
		select count(*) from w x join w y on x.a = y.b`)
	assert.Equal(t, []string{"40"}, rows)
	assert.Len(t, result.Query.Stages, 5)
}
