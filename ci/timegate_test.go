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
	// busy reports CPU time too, and a wall time of up to three times that. Waiting is growth of wall time alone.
	busy    bool
	waiting float64
	samples int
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
	m.samples++
	cost := factor * float64(40*time.Millisecond)
	if m.busy {
		return results.Sample{CPU: time.Duration(cost), Wall: time.Duration(cost * (1 + 2*m.random.Float64()) * (1 + m.waiting))}, nil
	}
	return results.Sample{Wall: time.Duration(cost)}, nil
}

// simulate compares 80 cases on a machine with the same on a changed one. It returns those that regressed.
func simulate(t *testing.T, seed uint64, changed *noisyMachine) (regressed []string) {
	var ids []string
	for i := range 80 {
		ids = append(ids, strconv.Itoa(i))
	}
	changed.random, changed.bias = rand.New(rand.NewPCG(seed, 1)), map[string]float64{}
	gate := timeGate{leastEffect: DefaultLeastEffect, logf: func(string, ...any) {}, sides: [2]sampler{
		&noisyMachine{random: changed.random, bias: map[string]float64{}, busy: changed.busy}, changed,
	}}
	trials, err := gate.run(t.Context(), ids)
	require.NoError(t, err)
	for _, trial := range trials {
		if len(trial.confirmed) > 0 {
			regressed = append(regressed, trial.id)
		}
	}
	return regressed
}

func TestNoiseRaisesNoAlarm(t *testing.T) {
	for seed := range uint64(20) {
		machine := &noisyMachine{busy: seed%2 == 0}
		assert.Empty(t, simulate(t, seed, machine))
		assert.Less(t, machine.samples, 80*12, "most cases are dropped early")
	}
}

func TestSlowdownIsCaughtThroughNoise(t *testing.T) {
	caught := 0
	for seed := range uint64(20) {
		regressed := simulate(t, seed, &noisyMachine{busy: seed%2 == 0, slowdown: map[string]float64{"3": 0.15, "40": 0.15, "77": 0.15}})
		assert.Subset(t, []string{"3", "40", "77"}, regressed)
		caught += min(len(regressed), 1)
	}
	assert.GreaterOrEqual(t, caught, 19)
}

func TestWaitingIsCaughtThoughCPUTimeIsTheSame(t *testing.T) {
	assert.NotEmpty(t, simulate(t, 1, &noisyMachine{busy: true, waiting: 1}))
}
