package schema

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// patternMessageKey carries a pattern's message from SetPattern to Compile.
const patternMessageKey = "x-pattern-message"

// SetPattern requires a string to match pattern. message is the violation's text.
func SetPattern(s *jsonschema.Schema, pattern, message string) {
	s.Pattern = pattern
	s.Extra = map[string]any{patternMessageKey: message}
}

// Validator checks values against one schema.
type Validator struct {
	schema         *jsonschema.Schema
	pattern        *regexp.Regexp
	patternMessage string // the violation's text if pattern does not match
	defaultValue   any    // nil if there is none
	enum           []any
	items          *Validator
	properties     []property
}

type property struct {
	name     string
	required bool
	*Validator
}

// Compile returns the validator for s. It removes SetPattern's messages from s,
// which can then be published. It fails on a keyword that the validator does
// not enforce, so that the published schema is the enforced one.
func Compile(s *jsonschema.Schema) (*Validator, error) {
	v := &Validator{schema: s}
	v.patternMessage, _ = s.Extra[patternMessageKey].(string)
	delete(s.Extra, patternMessageKey)
	if err := checkKeywords(*s); err != nil {
		return nil, err
	}

	var err error
	if s.Pattern != "" {
		if v.pattern, err = regexp.Compile(s.Pattern); err != nil {
			return nil, err
		}
		if v.patternMessage == "" {
			v.patternMessage = "Invalid string: must match pattern /" + s.Pattern + "/"
		}
	}
	if s.Enum != nil {
		// Enum values may be of any Go type, and are compared as decoded JSON.
		if err := convertThroughJSON(s.Enum, &v.enum); err != nil {
			return nil, err
		}
	}
	if s.Default != nil {
		if err := json.Unmarshal(s.Default, &v.defaultValue); err != nil {
			return nil, fmt.Errorf("default: %w", err)
		}
	}
	if s.Items != nil {
		if v.items, err = Compile(s.Items); err != nil {
			return nil, fmt.Errorf("items: %w", err)
		}
	}
	for _, name := range listPropertyNames(s) {
		p, err := Compile(s.Properties[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		v.properties = append(v.properties, property{name, slices.Contains(s.Required, name), p})
	}
	return v, nil
}

// listPropertyNames returns the names in their published order.
func listPropertyNames(s *jsonschema.Schema) []string {
	ordered := slices.DeleteFunc(slices.Clone(s.PropertyOrder), func(name string) bool { return s.Properties[name] == nil })
	unordered := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(ordered, name) })
	return append(ordered, unordered...)
}

func checkKeywords(s jsonschema.Schema) error {
	supported := []string{
		"Title", "Description", "Examples", "Default", "Format", "Extra",
		"Type", "Enum", "Minimum", "Maximum", "ExclusiveMinimum", "ExclusiveMaximum",
		"MinLength", "MaxLength", "Pattern", "Items", "MinItems", "MaxItems",
		"Properties", "PropertyOrder", "Required",
	}
	for field, value := range reflect.ValueOf(s).Fields() {
		if !value.IsZero() && !slices.Contains(supported, field.Name) {
			return fmt.Errorf("the validator does not enforce %s", field.Name)
		}
	}
	return nil
}

// convertThroughJSON encodes source and decodes the result into target.
func convertThroughJSON(source, target any) error {
	text, err := json.Marshal(source)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, target)
}
