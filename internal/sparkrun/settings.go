package sparkrun

import (
	"regexp"
	"strings"
)

// Redacted stands for a secret, as it does in Spark.
const Redacted = "*********(redacted)"

const (
	redactionKey     = "spark.redaction.regex"
	defaultRedaction = `(?i)secret|password|token|access[.]?key`
)

// SQLSettings returns those of an application's settings that bear on how its queries are planned and run.
// As in Spark, a value is redacted if it or its key matches spark.redaction.regex. Spark's default pattern always applies too,
// and a pattern that only Java can read redacts every value that is more than a number, a size or a switch.
func SQLSettings(all map[string]string) map[string]string {
	secret := regexp.MustCompile(defaultRedaction).MatchString
	own := func(_, _ string) bool { return false }
	if text := all[redactionKey]; text != "" && text != Redacted {
		if pattern, err := regexp.Compile(text); err == nil {
			own = func(key, value string) bool { return pattern.MatchString(key) || pattern.MatchString(value) }
		} else {
			plain := regexp.MustCompile(`(?i)^(true|false|-?[\d.]+[kmgtp]?b?)$`)
			own = func(_, value string) bool { return !plain.MatchString(value) }
		}
	}
	settings := map[string]string{}
	for key, value := range all {
		if !bearsOnSQL(key) {
			continue
		}
		if secret(key) || secret(value) || own(key, value) {
			value = Redacted
		}
		settings[key] = value
	}
	return settings
}

func bearsOnSQL(key string) bool {
	hasPrefix := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(key, prefix) {
				return true
			}
		}
		return false
	}
	// These name a run or a place, and would make every two records differ.
	if hasPrefix("spark.sql.execution.id", "spark.sql.execution.root.id", "spark.sql.warehouse.dir", "spark.sql.ui.") {
		return false
	}
	return hasPrefix("spark.sql.", "spark.shuffle.", "spark.default.parallelism", "spark.io.compression.", "spark.databricks.adaptive.",
		"spark.databricks.optimizer.adaptive.", "spark.comet.", "spark.gluten.")
}

// FirstLine shortens one of Spark's messages, which may run to a whole stack trace.
func FirstLine(message string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	const most = 300
	if len(line) > most {
		return strings.ToValidUTF8(line[:most], "") + "..."
	}
	return strings.Clone(strings.TrimSpace(line))
}
