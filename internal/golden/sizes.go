package golden

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/terminal"
)

// Limits on a shuffle given by its sizes. Within them no sum can overflow.
const (
	maxMaps       = 10_000
	maxPartitions = 100_000
	maxBlocks     = 10_000_000
	maxBlockSize  = 1 << 39
)

func compileSizes(args *arguments, input string) step {
	scenario := aqe.Scenario{Rebalance: args.flag("rebalance")}
	lines := strings.Split(strings.TrimSuffix(tidy(input), "\n"), "\n")
	join := args.text("join")
	if join != "" {
		scenario.JoinType = args.joinType(join)
	}
	maps, err := strconv.Atoi(cmp.Or(args.text("maps"), "10"))
	switch {
	case err != nil || maps < 1 || maps > maxMaps:
		args.failf("maps must be a number from 1 to %d", maxMaps)
	case input == "" || len(lines) > 2 || (len(lines) == 2) != (join != ""):
		args.failf("give two lines of sizes with join=TYPE, and one line without")
	default:
		for _, line := range lines {
			blocks, err := parseBlocks(line, maps)
			args.fail(err)
			scenario.Inputs = append(scenario.Inputs, blocks)
		}
	}
	expect, why, own := args.expectations(), args.flag("why"), args.settings()
	return func(ctx context.Context, in *Interpreter) (string, error) {
		settings, _, err := conf.Defaults().WithAll(in.settingsWith(own))
		if err != nil {
			return "", err
		}
		q, err := aqe.Replay(ctx, scenario, settings)
		if err != nil {
			return "", err
		}
		output := describeReads(terminal.AdaptiveShuffles(&q))
		if why {
			output += expect.why(q)
		}
		if err = expect.check(q.Decisions); err == nil && in.config.Other != nil {
			err = fmt.Errorf("a case without data is %w", backend.ErrUnsupported)
		}
		return output, err
	}
}

func (a *arguments) joinType(name string) plan.JoinType {
	choices := []plan.JoinType{plan.Inner, plan.LeftOuter, plan.RightOuter, plan.FullOuter, plan.LeftSemi, plan.LeftAnti}
	t, known := plan.JoinTypeNamed(name)
	if !known || !slices.Contains(choices, t) {
		a.failf("join=%s: choose from %v", name, choices)
	}
	return t
}

// parseBlocks reads partitions such as "199x10MB 290MB+10MB".
func parseBlocks(line string, maps int) (shuffle aqe.Blocks, err error) {
	for item := range strings.FieldsSeq(line) {
		count, sizes := 1, item
		if before, after, repeated := strings.Cut(item, "x"); repeated {
			if count, err = strconv.Atoi(before); err != nil || count < 1 {
				return nil, fmt.Errorf("%s: the count before x must be a number above 0", item)
			}
			sizes = after
		}
		if count > min(maxPartitions, maxBlocks/maps)-len(shuffle) {
			return nil, fmt.Errorf("a shuffle may have at most %d partitions and %d blocks", maxPartitions, maxBlocks)
		}
		blocks, err := parsePartition(sizes, maps)
		if err != nil {
			return nil, err
		}
		shuffle = append(shuffle, slices.Repeat(aqe.Blocks{blocks}, count)...)
	}
	return shuffle, nil
}

// parsePartition returns a block for each map: those given, or even shares of a single size.
func parsePartition(text string, maps int) ([]int64, error) {
	given, blocks := strings.Split(text, "+"), make([]int64, maps)
	if len(given) > maps {
		return nil, fmt.Errorf("%s has more blocks than the %d maps", text, maps)
	}
	for i, word := range given {
		size, err := conf.ParseSize(word)
		if err != nil || size < 0 || size > maxBlockSize {
			return nil, fmt.Errorf("%q is not a size from 0 to %s", word, conf.SizeSetting(maxBlockSize))
		}
		blocks[i] = size
	}
	if total := blocks[0]; len(given) == 1 {
		for i := range blocks {
			blocks[i] = (total + int64(i)) / int64(maps)
		}
	}
	return blocks, nil
}
