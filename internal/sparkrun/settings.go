package sparkrun

import (
	"regexp"
	"slices"
	"strings"
)

// Redacted stands for a secret, as it does in Spark.
const Redacted = "*********(redacted)"

// redactions holds the settings by which Spark tells a secret, with their defaults.
var redactions = map[string]string{
	"spark.redaction.regex":             `(?i)secret|password|token|access[.]?key`,
	"spark.sql.redaction.options.regex": `(?i)url`,
}

// SQLSettings returns those of an application's settings that bear on how its queries are planned and run.
// As in Spark, a value is redacted if it or its key matches a redaction pattern. Spark's default patterns always apply too,
// and a pattern that only Java can read redacts every value that is more than a number, a size or a switch.
func SQLSettings(all map[string]string) map[string]string {
	var patterns []*regexp.Regexp
	unreadable := false
	for key, byDefault := range redactions {
		patterns = append(patterns, regexp.MustCompile(byDefault))
		// A pattern often matches itself. Spark has then redacted it, along with all else that it matches.
		if text := all[key]; text != "" && text != Redacted {
			if own, err := regexp.Compile(text); err == nil {
				patterns = append(patterns, own)
			} else {
				unreadable = true
			}
		}
	}
	settings := map[string]string{}
	for key, value := range all {
		if !bearsOnSQL(key) {
			continue
		}
		secret := slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(key) || p.MatchString(value) })
		if secret || unreadable && !plainValue.MatchString(value) {
			value = Redacted
		}
		settings[key] = value
	}
	return settings
}

var plainValue = regexp.MustCompile(`(?i)^(true|false|-?[\d.]+[kmgtp]?b?)$`)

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
