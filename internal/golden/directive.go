package golden

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cockroachdb/datadriven"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
)

// Directive is one command of a golden file.
type Directive struct {
	Name  string
	Args  []datadriven.CmdArg
	Input string
}

// step is a directive that has been checked and is ready to run. It returns the directive's output.
type step func(ctx context.Context, in *Interpreter) (string, error)

var compilers = map[string]func(args *arguments, input string) step{
	"table":    compileTable,
	"generate": compileGenerate,
	"exec":     compileExec,
	"set":      compileSet,
	"reset":    compileReset,
	"cost":     compileCost,
	"run":      compileRun,
	"sizes":    compileSizes,
}

func checkDirectiveName(name string) error {
	if compilers[name] == nil {
		return fmt.Errorf("there is no directive %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(compilers)), ", "))
	}
	return nil
}

// compile checks a directive without running anything.
func (d Directive) compile() (step, error) {
	if err := checkDirectiveName(d.Name); err != nil {
		return nil, err
	}
	args := &arguments{left: slices.Clone(d.Args)}
	seen := map[string]bool{}
	for _, arg := range d.Args {
		if seen[arg.Key] {
			return nil, fmt.Errorf("%s is given twice; write several values as %[1]s=(a, b)", arg.Key)
		}
		seen[arg.Key] = true
	}
	s := compilers[d.Name](args, d.Input)
	// A misspelt argument explains the other faults, so it comes first.
	if len(args.left) > 0 {
		return nil, fmt.Errorf("%s has no argument %q; it takes: %s", d.Name, args.left[0].Key, strings.Join(args.known, ", "))
	}
	return s, args.err
}

// arguments hands out a directive's arguments, and keeps the first fault, so that a compiler reads straight through.
// What no one asked for stays in left.
type arguments struct {
	left  []datadriven.CmdArg
	known []string
	err   error
}

func (a *arguments) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

func (a *arguments) failf(format string, args ...any) { a.fail(fmt.Errorf(format, args...)) }

func (a *arguments) take(key string) (values []string, given bool) {
	a.known = append(a.known, key)
	at := slices.IndexFunc(a.left, func(arg datadriven.CmdArg) bool { return arg.Key == key })
	if at < 0 {
		return nil, false
	}
	values = a.left[at].Vals
	a.left = slices.Delete(a.left, at, at+1)
	return values, true
}

// list returns the values of key=(a, b), or of key=a.
func (a *arguments) list(key string) []string {
	values, given := a.take(key)
	trimmed := make([]string, len(values))
	for i, value := range values {
		trimmed[i] = strings.TrimSpace(value)
	}
	if given && (len(values) == 0 || slices.Contains(trimmed, "")) {
		a.failf("%s needs a value", key)
	}
	return trimmed
}

// text returns the value of key=value, or "" if the key is absent.
func (a *arguments) text(key string) string {
	values := a.list(key)
	if len(values) > 1 {
		a.failf("%s takes one value", key)
	}
	return strings.Join(values, ",")
}

// flag reports whether a bare word is present.
func (a *arguments) flag(key string) bool {
	values, given := a.take(key)
	if len(values) > 0 {
		a.failf("%s takes no value", key)
	}
	return given
}

// settings returns those of preset=NAME, and on top of them each argument whose key has a dot.
func (a *arguments) settings() map[string]string {
	settings := map[string]string{}
	if name := a.text("preset"); name != "" {
		if preset, err := conf.Preset(name); err != nil {
			a.fail(err)
		} else {
			settings = preset.Changed()
		}
	}
	a.known = append(a.known, "any setting")
	a.left = slices.DeleteFunc(a.left, func(arg datadriven.CmdArg) bool {
		if strings.Contains(arg.Key, ".") {
			settings[arg.Key] = strings.Join(arg.Vals, ",")
		}
		return strings.Contains(arg.Key, ".")
	})
	a.checkSettings(settings)
	return settings
}

func (a *arguments) checkSettings(settings map[string]string) {
	if _, _, err := conf.Defaults().WithAll(settings); err != nil {
		a.fail(err)
	}
}

func (a *arguments) needInput(input, what string) {
	if input == "" {
		a.failf("%s must come before the %s line", what, separator)
	}
}

func (a *arguments) needNoInput(input string) {
	if input != "" {
		a.fail(errors.New("this directive takes no input; is its " + separator + " line missing?"))
	}
}

// pairs reads lines of KEY=VALUE.
func (a *arguments) pairs(input string) map[string]string {
	pairs := map[string]string{}
	for line := range strings.Lines(input) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		key, value, ok := strings.Cut(line, "=")
		if key = strings.TrimSpace(key); !ok || strings.ContainsAny(key, " \t") {
			a.failf("%q is not KEY=VALUE", line)
		}
		pairs[key] = strings.TrimSpace(value)
	}
	return pairs
}

func compileSet(args *arguments, input string) step {
	settings := backend.Merge(args.settings(), args.pairs(input))
	args.checkSettings(settings)
	return func(_ context.Context, in *Interpreter) (string, error) {
		in.settings = backend.Merge(in.settings, settings)
		return "", nil
	}
}

func compileReset(args *arguments, input string) step {
	args.needNoInput(input)
	return func(_ context.Context, in *Interpreter) (string, error) {
		in.settings = nil
		return "", nil
	}
}
