package conf

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/types"
)

// FuzzSetting checks that a setting is either taken as written or refused with a condition, and that sizes survive being written out.
func FuzzSetting(f *testing.F) {
	for _, d := range Describe() {
		f.Add(d.Key, d.Default)
	}
	f.Add(TimeZone.Key, "GMT+05:30")
	f.Add(BroadcastSize.Key, " -8191 pb")
	f.Add("spark.sql.adaptive.enabld", "TRUE")
	f.Fuzz(func(t *testing.T, key, value string) {
		if size, err := ParseSize(value); err == nil {
			again, err := ParseSize(SizeSetting(size))
			require.NoError(t, err)
			require.Equal(t, size, again)
		}
		changed, err := Defaults().With(key, value)
		if err != nil {
			_, hasCondition := errors.AsType[*types.Error](err)
			require.True(t, hasCondition || errors.Is(err, ErrIgnored), err)
			require.Empty(t, changed.Changed())
			return
		}
		key = strings.TrimSpace(key)
		require.Equal(t, map[string]string{key: strings.TrimSpace(value)}, changed.Changed())
		require.Empty(t, changed.Without(key, Defaults()).Changed())
		require.Positive(t, changed.AdvisorySize())
		require.Positive(t, changed.LeafTasks())
		require.LessOrEqual(t, changed.StartingPartitions(), MaxPartitions)
	})
}
