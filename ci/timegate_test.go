package ci

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/aqebench/aqebench/results"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// noisyMachine simulates a shared runner: 8% noise on each sample, one sample in ten up to twice as slow,
// and in each process a lasting bias of 2% for each case.
type noisyMachine struct {
	random   *rand.Rand
	slowdown map[string]float64
	bias     map[string]float64
}

func (m *noisyMachine) restart(context.Context) error {
	clear(m.bias)
	return nil
}

func (m *noisyMachine) sample(_ context.Context, id string) (results.Sample, error) {
	if m.bias[id] == 0 {
		m.bias[id] = math.Exp(0.02 * m.random.NormFloat64())
	}
	factor := (1 + m.slowdown[id]) * m.bias[id] * math.Exp(0.08*m.random.NormFloat64())
	if m.random.IntN(10) == 0 {
		factor *= 1 + m.random.Float64()
	}
	return results.Sample{Wall: time.Duration(factor * float64(40*time.Millisecond))}, nil
}

// alarms counts the comparisons of 80 cases, out of 20, that fail.
func alarms(t *testing.T, slowdown map[string]float64) int {
	var ids []string
	for i := range 80 {
		ids = append(ids, strconv.Itoa(i))
	}
	count := 0
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		gate := timeGate{leastEffect: DefaultLeastEffect, logf: func(string, ...any) {}, sides: [2]sampler{
			&noisyMachine{random: random, bias: map[string]float64{}},
			&noisyMachine{random: random, bias: map[string]float64{}, slowdown: slowdown},
		}}
		trials, err := gate.run(t.Context(), ids)
		require.NoError(t, err)
		for _, trial := range trials {
			if len(trial.confirmed) > 0 {
				assert.Contains(t, slowdown, trial.id)
				count++
				break
			}
		}
	}
	return count
}

func TestNoiseRaisesNoAlarm(t *testing.T) { assert.Zero(t, alarms(t, nil)) }

func TestSlowdownIsCaughtThroughNoise(t *testing.T) {
	assert.GreaterOrEqual(t, alarms(t, map[string]float64{"3": 0.15, "40": 0.15, "77": 0.15}), 19)
}
