package conf

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSizesAsSparkUsersWriteThem(t *testing.T) {
	for _, text := range []string{"64MB", "64m", "64Mb", " 64 MB ", "65536k", "67108864b", "67108864"} {
		size, err := ParseSize(text)
		require.NoError(t, err, text)
		assert.EqualValues(t, 64<<20, size, text)
	}
	for _, text := range []string{"", "MB", "1.5GB", "64MiB", "1,000", "9000000PB"} {
		_, err := ParseSize(text)
		assert.ErrorContains(t, err, "as in 64MB", text)
	}
}

func TestASlipIsRefusedAndAForeignKeyIgnored(t *testing.T) {
	for key, nearest := range map[string]string{
		"spark.sql.adaptive.skewjoin.enable": SkewJoin.Key,
		"SPARK.SQL.SHUFFLE.PARTITIONS":       "spark.sql.shuffle.partitions",
		"spark.sql.adaptve.enabled":          Adaptive.Key,
		"aqebench.batchRow":                  "aqebench.batchRows",
	} {
		_, err := Defaults().With(key, "1")
		assert.ErrorContains(t, err, "the nearest is "+nearest)
		assert.NotErrorIs(t, err, ErrIgnored)
	}
	s, ignored, err := Defaults().WithAll(map[string]string{"spark.executor.memory": "4g", "spark.sql.adaptive.logLevel": "info", Adaptive.Key: "FALSE"})
	require.NoError(t, err)
	assert.Equal(t, []string{"spark.executor.memory", "spark.sql.adaptive.logLevel"}, ignored)
	assert.False(t, Adaptive.Get(s))
	assert.True(t, Adaptive.Get(Defaults()))
}

func TestTimeZonesAreSpeltAsInSQL(t *testing.T) {
	for name, hours := range map[string]int{"UTC": 0, "GMT": 0, "+01:00": 1, "GMT+8": 8, "UTC-0300": -3, "PST": -8, "Asia/Tokyo": 9} {
		settings, err := Defaults().With(TimeZone.Key, name)
		require.NoError(t, err)
		_, offset := time.Unix(0, 0).In(TimeZone.Get(settings)).Zone()
		require.Equal(t, hours*3600, offset, name)
	}
	for _, name := range []string{"", "Local", "+19:00", "Mars/Olympus"} {
		_, err := Defaults().With(TimeZone.Key, name)
		require.ErrorContains(t, err, "is not a time zone", name)
	}
}
