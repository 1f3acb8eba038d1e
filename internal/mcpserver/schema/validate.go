package schema

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// maxViolations bounds the size of an error response.
	maxViolations = 50
	// maxSafeInteger is the largest integer that every JSON parser represents exactly.
	maxSafeInteger = 1<<53 - 1
)

// javaScriptSemantics decodes as JSON.parse does: a duplicate name replaces the
// earlier value, and an unpaired surrogate is not an error.
var javaScriptSemantics = json.JoinOptions(
	jsontext.AllowDuplicateNames(true), jsonv1.MergeWithLegacySemantics(true), jsontext.AllowInvalidUTF8(true))

// Violation is one way in which a value does not satisfy its schema.
type Violation struct {
	// Path locates the value, as in "domains[1]". It is empty for the root.
	Path    string
	Message string
}

// String returns the violation in zod's format, "<message> at <path>".
func (v Violation) String() string {
	if v.Path == "" {
		return v.Message
	}
	return v.Message + " at " + v.Path
}

// Decode validates text, which must be valid JSON, applies defaults, drops
// unknown properties and stores the result in target. It returns the
// violations in schema order, or nil.
func (v *Validator) Decode(text []byte, target any) []Violation {
	var value any
	if json.Unmarshal(text, &value, javaScriptSemantics) != nil {
		return []Violation{{Message: "Invalid input: a number is out of range"}}
	}
	var state validationState
	value = state.checkValue(v, value)
	// Decoding the validated value instead of text lets 3.0 decode into an int,
	// and guarantees that a duplicate name cannot bypass validation.
	if state.violations == nil && convertThroughJSON(value, target) != nil {
		state.addViolation("Invalid input")
	}
	return state.violations
}

// undefined is the value of an absent property.
type undefined struct{}

// validationState is the state of one call to Decode.
type validationState struct {
	path       []pathSegment
	violations []Violation
}

// pathSegment is a property name, or an array index if name is empty.
type pathSegment struct {
	name  string
	index int
}

func (state *validationState) addViolation(format string, args ...any) {
	if len(state.violations) == maxViolations {
		return
	}
	var path []byte
	for _, segment := range state.path {
		if segment.name == "" {
			path = fmt.Appendf(path, "[%d]", segment.index)
		} else {
			path = append(path, "."+segment.name...)
		}
	}
	state.violations = append(state.violations, Violation{strings.TrimPrefix(string(path), "."), fmt.Sprintf(format, args...)})
}

// checkValue records value's violations and returns it with defaults applied.
func (state *validationState) checkValue(v *Validator, value any) any {
	if v.enum != nil {
		state.checkEnum(v, value)
		return value
	}
	expected, actual := v.schema.Type, getJSONType(value)
	if expected == "integer" {
		expected = "number"
	}
	if expected != actual && (expected != "" || actual == "undefined") {
		state.addViolation("Invalid input: expected %s, received %s", expected, actual)
		state.checkLength(v, value) // zod checks the length even after a type mismatch
		return value
	}
	switch value := value.(type) {
	case float64:
		state.checkNumber(v, value)
	case string:
		state.checkLength(v, value)
		if v.pattern != nil && !v.pattern.MatchString(value) {
			state.addViolation("%s", v.patternMessage)
		}
	case []any:
		state.checkArray(v, value)
	case map[string]any:
		return state.checkObject(v, value)
	}
	return value
}

func (state *validationState) checkChild(segment pathSegment, v *Validator, value any) any {
	state.path = append(state.path, segment)
	value = state.checkValue(v, value)
	state.path = state.path[:len(state.path)-1]
	return value
}

func (state *validationState) checkEnum(v *Validator, value any) {
	if slices.Contains(v.enum, value) {
		return
	}
	options := make([]string, len(v.enum))
	for i, option := range v.enum {
		options[i] = fmt.Sprintf("%#v", option)
	}
	if len(options) == 1 {
		state.addViolation("Invalid input: expected %s", options[0])
		return
	}
	state.addViolation("Invalid option: expected one of %s", strings.Join(options, "|"))
}

func (state *validationState) checkNumber(v *Validator, n float64) {
	s := v.schema
	if s.Type == "integer" {
		switch {
		case n != math.Trunc(n):
			state.addViolation("Invalid input: expected int, received number")
			return
		case n > maxSafeInteger:
			state.addViolation("Too big: expected int to be <=%d", int64(maxSafeInteger))
		case n < -maxSafeInteger:
			state.addViolation("Too small: expected int to be >=%d", int64(-maxSafeInteger))
		}
	}
	if s.Minimum != nil && n < *s.Minimum {
		state.addViolation("Too small: expected number to be >=%s", formatNumber(*s.Minimum))
	}
	if s.ExclusiveMinimum != nil && n <= *s.ExclusiveMinimum {
		state.addViolation("Too small: expected number to be >%s", formatNumber(*s.ExclusiveMinimum))
	}
	if s.Maximum != nil && n > *s.Maximum {
		state.addViolation("Too big: expected number to be <=%s", formatNumber(*s.Maximum))
	}
	if s.ExclusiveMaximum != nil && n >= *s.ExclusiveMaximum {
		state.addViolation("Too big: expected number to be <%s", formatNumber(*s.ExclusiveMaximum))
	}
}

func (state *validationState) checkLength(v *Validator, value any) {
	minLength, maxLength := v.schema.MinLength, v.schema.MaxLength
	if v.schema.Type == "array" {
		minLength, maxLength = v.schema.MinItems, v.schema.MaxItems
	}
	var length int
	var kind, unit string
	switch value := value.(type) {
	case string:
		length, kind, unit = utf8.RuneCountInString(value), "string", "characters"
	case []any:
		length, kind, unit = len(value), "array", "items"
	default:
		return
	}
	if minLength != nil && length < *minLength {
		state.addViolation("Too small: expected %s to have >=%d %s", kind, *minLength, unit)
	}
	if maxLength != nil && length > *maxLength {
		state.addViolation("Too big: expected %s to have <=%d %s", kind, *maxLength, unit)
	}
}

func (state *validationState) checkArray(v *Validator, items []any) {
	if maxItems := v.schema.MaxItems; v.items != nil && (maxItems == nil || len(items) <= *maxItems) {
		for i, item := range items {
			items[i] = state.checkChild(pathSegment{index: i}, v.items, item)
		}
	}
	state.checkLength(v, items)
}

func (state *validationState) checkObject(v *Validator, object map[string]any) map[string]any {
	validated := make(map[string]any, len(v.properties))
	for _, p := range v.properties {
		value, present := object[p.name]
		switch {
		case present:
			validated[p.name] = state.checkChild(pathSegment{name: p.name}, p.Validator, value)
		case p.defaultValue != nil:
			validated[p.name] = p.defaultValue
		case p.required:
			state.checkChild(pathSegment{name: p.name}, p.Validator, undefined{})
		}
	}
	return validated
}

func getJSONType(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case float64:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "undefined"
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
