package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/magiconair/properties"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/internal/textfile"
	"github.com/aqebench/aqebench/results"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

// addChoice adds a flag whose default is the first of the allowed words.
func addChoice(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	*value = allowed[0]
	cmd.Flags().Var(choice{value, allowed}, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.allowed, word) {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}

// engineFlags are the flags of every command that runs queries.
type engineFlags struct {
	conf           []string
	propertiesFile string
	preset         string
	threads        int
	memoryLimit    string
	engine         string
	spark          sparkFlags
}

func (f *engineFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.conf, "conf", nil, "a setting, as `KEY=VALUE`; may be repeated")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("conf", completeSetting))
	flags.StringVar(&f.propertiesFile, "properties-file", "", "a `FILE` of settings, such as spark-defaults.conf; --conf overrides it")
	others := slices.DeleteFunc(conf.Presets(), func(name string) bool { return name == conf.DefaultPreset })
	addChoice(cmd, &f.preset, "preset", "the settings to start from", append([]string{conf.DefaultPreset}, others...)...)
	flags.IntVar(&f.threads, "threads", 0, "tasks to run at once, which never changes a plan (default: every core)")
	flags.StringVar(&f.memoryLimit, "memory-limit", "", "the `SIZE` past which operators spill, as in 2GB (default: from the machine or container)")
	flags.StringVar(&f.engine, "engine", results.LocalEngine, "where queries run: local or spark")
	f.spark.addTo(cmd)
}

func completeSetting(_ *cobra.Command, _ []string, typed string) (keys []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, setting := range conf.Describe() {
		if strings.HasPrefix(setting.Key, typed) {
			keys = append(keys, cobra.CompletionWithDesc(setting.Key+"=", setting.Doc))
		}
	}
	return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

// settings returns those of --properties-file and --conf.
func (f *engineFlags) settings() (map[string]string, error) {
	settings := map[string]string{}
	if f.propertiesFile != "" {
		text, err := textfile.Read(f.propertiesFile)
		if err != nil {
			return nil, usageError{err}
		}
		loaded, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(text))
		if err != nil {
			return nil, usageErrorf("%s: %w", f.propertiesFile, err)
		}
		for key, value := range loaded.Map() {
			settings[key] = strings.TrimSpace(value)
		}
	}
	for _, pair := range f.conf {
		key, value, ok := strings.Cut(pair, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, usageErrorf("--conf %s: write a setting as KEY=VALUE", pair)
		}
		settings[key] = value
	}
	return settings, nil
}

// open returns the engine that the flags name, which the caller closes, and the user's settings for its sessions.
func (f *engineFlags) open(cmd *cobra.Command) (backend.Engine, map[string]string, error) {
	settings, err := f.settings()
	if err != nil {
		return nil, nil, err
	}
	engine, err := f.openNamed(cmd, f.engine, settings)
	return engine, settings, err
}

func (f *engineFlags) openNamed(cmd *cobra.Command, name string, settings map[string]string) (backend.Engine, error) {
	if _, _, err := conf.Defaults().WithAll(settings); err != nil {
		return nil, usageError{err}
	}
	switch name {
	case results.LocalEngine:
		if f.engine == name && f.spark != (sparkFlags{}) {
			return nil, usageErrorf("--remote and --ui need --engine spark")
		}
		return f.openLocal(cmd)
	case sparkrun.Engine:
		return f.openSpark(cmd)
	default:
		return nil, usageErrorf("--engine %s: choose from local, spark", name)
	}
}

// dataFlags name the tables that a user's queries read.
type dataFlags struct {
	dirs, tables []string
}

func (f *dataFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.dirs, "data", nil, "make a table of each Parquet or CSV file and each sub-folder in `DIR`")
	cmd.Flags().StringArrayVar(&f.tables, "table", nil, "make a table of a file or folder, as `NAME=PATH`; may be repeated")
}

func (f *dataFlags) setup(settings map[string]string) (backend.Setup, error) {
	setup := backend.Setup{Settings: settings, Dirs: f.dirs}
	for _, pair := range f.tables {
		name, path, _ := strings.Cut(pair, "=")
		if name == "" || path == "" {
			return setup, usageErrorf("--table %s: write a table as NAME=PATH", pair)
		}
		setup.Tables = append(setup.Tables, backend.Table{Name: name, Path: path})
	}
	return setup, nil
}

// scriptFlags give a user's SQL.
type scriptFlags struct {
	text, file string
}

func (f *scriptFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.text, "execute", "e", "", "the `SQL` to run")
	cmd.Flags().StringVarP(&f.file, "file", "f", "", "a `FILE` of SQL to run, or - for standard input")
	cmd.MarkFlagsMutuallyExclusive("execute", "file")
}

// read returns the SQL of -e or -f, or else what is piped in.
func (f *scriptFlags) read(cmd *cobra.Command) (script string, err error) {
	switch {
	case f.text != "":
		return f.text, nil
	case f.file != "" && f.file != "-":
		return textfile.Read(f.file)
	case f.file == "-" || !isTerminal(cmd.InOrStdin()):
		script, err = textfile.Decode("standard input", cmd.InOrStdin())
	}
	if err == nil && strings.TrimSpace(script) == "" {
		return "", usageErrorf("no SQL to run: give -e SQL or -f FILE")
	}
	return script, err
}

func isTerminal(in io.Reader) bool {
	f, ok := in.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
