package expr

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/internal/jsontext"
	"github.com/aqebench/aqebench/engine/types"
)

func jsonFunctions() []function {
	return []function{
		{signature: "get_json_object(json string, path string) string", nulls: nullAtTimes, fails: failsAlways, kernel: compiled(1, parseJSONPath, selectJSON),
			doc: "The value at a path such as `$.a[0]['b']`, with at most one `[*]`; NULL if there is none or the text is not JSON."},
		{signature: "json_array_length(json string) int", doc: "The number of elements of a JSON array, or NULL for anything else.", nulls: nullAtTimes,
			kernel: perRow(func(r *row) {
				r.eachMember('[', func(jsontext.Value) { r.out.Slots[r.at]++ })
			})},
		{signature: "json_object_keys(json string) array<string>", doc: "The keys of a JSON object, or NULL for anything else.", nulls: nullAtTimes,
			kernel: perRow(func(r *row) {
				r.eachMember('{', func(key jsontext.Value) { r.addString(key.Text()) })
			})},
	}
}

// eachMember visits the members of the first argument, or gives NULL unless that is JSON that opens with the given bracket.
func (r *row) eachMember(bracket byte, visit func(key jsontext.Value)) {
	value, ok := jsontext.First(r.string(0))
	if !ok || value[0] != bracket {
		r.setNull()
		return
	}
	for key := range value.Members() {
		visit(key)
	}
}

// jsonStep picks the member of an object by key, or else of an array by index.
type jsonStep struct {
	key   string
	index int
}

const everyIndex = -1

// jsonPath is not valid if Spark would give NULL for it.
type jsonPath struct {
	steps           []jsonStep
	valid, wildcard bool
}

var jsonStepSyntax = regexp.MustCompile(`^(?:\.([^.[]+)|\['([^']+)'\]|\[(\d{1,9}|\*)\])`)

func parseJSONPath(text string) (*jsonPath, error) {
	rest, rooted := strings.CutPrefix(text, "$")
	path := &jsonPath{valid: rooted}
	for path.valid && rest != "" {
		parts := jsonStepSyntax.FindStringSubmatch(rest)
		if parts == nil {
			return &jsonPath{}, nil
		}
		step := jsonStep{key: parts[1] + parts[2]}
		switch {
		case step.key == "*" || parts[3] == "*" && path.wildcard:
			return nil, types.Errorf("UNSUPPORTED_FEATURE", "the JSON path '%s' has a .* or a second [*], which are not supported", text)
		case parts[3] == "*":
			step.index, path.wildcard = everyIndex, true
		default:
			step.index, _ = strconv.Atoi(parts[3]) // a key has none
		}
		path.steps, rest = append(path.steps, step), rest[len(parts[0]):]
	}
	return path, nil
}

// follow visits the values at the end of the steps, and reports whether there are any. A key whose value is null has none.
func follow(value jsontext.Value, steps []jsonStep, visit func(jsontext.Value)) (found bool) {
	if len(steps) == 0 {
		visit(value)
		return true
	}
	step, index := steps[0], 0
	if keyed := step.key != ""; keyed && value[0] != '{' || !keyed && value[0] != '[' {
		return false
	}
	for key, member := range value.Members() {
		switch {
		case step.index == everyIndex:
			found = follow(member, steps[1:], visit) || found
		case step.key == "" && index == step.index:
			return follow(member, steps[1:], visit)
		case step.key != "" && member != "null" && key.Text() == step.key && follow(member, steps[1:], visit):
			return true
		}
		index++
	}
	return found
}

func selectJSON(r *row, path *jsonPath) {
	text, start, count := r.text(), len(r.text()), 0
	if value, ok := jsontext.First(r.string(0)); ok && path.valid {
		follow(value, path.steps, func(found jsontext.Value) {
			if count++; count > 1 {
				text = append(text, ',')
			}
			if found.IsString() && !path.wildcard {
				text = append(text, found.Text()...)
			} else {
				text = found.AppendCompact(text, appendJSONFloat)
			}
		})
	}
	if count > 1 {
		text = append(insertCopies(text, start, '[', 1), ']')
	}
	r.setIfValid(text, count > 0)
}

func appendJSONFloat(dst []byte, f float64) []byte { return appendFloat(dst, f, 64) }
