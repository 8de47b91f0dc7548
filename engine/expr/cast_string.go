package expr

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

// trimBlanks drops the spaces and control characters around a value.
func trimBlanks(s string) string {
	for s != "" && (s[0] <= ' ' || s[0] == 0x7f) {
		s = s[1:]
	}
	for s != "" && (s[len(s)-1] <= ' ' || s[len(s)-1] == 0x7f) {
		s = s[:len(s)-1]
	}
	return s
}

func castString(r *row) {
	text, to := trimBlanks(r.string(0)), r.out.Type
	var slot int64
	var ok bool
	switch {
	case to.Kind == types.Boolean:
		slot, ok = parseBoolean(text)
	case to.IsIntegral():
		if whole, fraction, found := strings.Cut(text, "."); found && r.call.Mode == Legacy && strings.Trim(fraction, "0123456789") == "" {
			if text = whole; whole == "" || whole == "-" || whole == "+" {
				text = "0"
			}
		}
		var err error
		slot, err = strconv.ParseInt(text, 10, widthOf(to)+1)
		ok = err == nil
	case to.IsFloating():
		var f float64
		f, ok = parseFloat(text, widthOf(to)+1)
		slot = int64(math.Float64bits(f))
	case to.Kind == types.Decimal:
		if n, valid, fits := decimal.Parse(text, int(to.Scale), decimal.HalfUp); valid {
			r.setDecimal(n, fits)
			return
		}
	case to.Kind == types.Date:
		slot, ok = calendar.ParseDate(text)
	case isInterval(to):
		if slot, ok = ParseInterval(text, to); !ok {
			r.fail("INVALID_INTERVAL_FORMAT", "'%s' is not a valid %v", text, to)
			return
		}
	default:
		var parsed calendar.Parsed
		if parsed, ok = calendar.ParseTimestamp(text); ok {
			slot, ok = r.env.timestampOf(parsed, to)
		}
	}
	if !ok {
		r.invalid("CAST_INVALID_INPUT", "'%s' is not a valid %v", r.string(0), to)
		return
	}
	r.setInt(slot)
}

func parseBoolean(text string) (int64, bool) {
	switch strings.ToLower(text) {
	case "t", "true", "y", "yes", "1":
		return 1, true
	case "f", "false", "n", "no", "0":
		return 0, true
	}
	return 0, false
}

// parseFloat takes Java's spellings, which may end in d or f, and inf, infinity and nan.
func parseFloat(text string, size int) (float64, bool) {
	if n := len(text); n > 1 && strings.IndexByte("dDfF", text[n-1]) >= 0 && text[n-2] <= '9' {
		text = text[:n-1]
	}
	f, err := strconv.ParseFloat(text, size)
	return f, (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(text, "_")
}

func (env Env) timestampOf(parsed calendar.Parsed, t types.Type) (int64, bool) {
	if t.Kind == types.TimestampNTZ {
		return parsed.Wall, !parsed.TimeOnly
	}
	if parsed.Zone == nil {
		parsed.Zone = env.Zone
	}
	if parsed.TimeOnly {
		today, _ := calendar.Split(calendar.Wall(env.Now.UnixMicro(), parsed.Zone))
		parsed.Wall += today * calendar.Day
	}
	return calendar.Instant(parsed.Wall, parsed.Zone), true
}
