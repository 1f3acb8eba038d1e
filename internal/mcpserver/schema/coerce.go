package schema

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Coerce returns arguments with these changes to the properties of s:
//
//   - A string that is exactly the JSON of the expected array, boolean or number is decoded.
//   - An optional property is removed if it is null or "", or if it is 0 and its
//     exclusiveMinimum is 0, as in a price limit.
//
// Every other mismatch is left for [Validator.Decode] to report.
func Coerce(s *jsonschema.Schema, arguments []byte) []byte {
	var object map[string]jsontext.Value
	if json.Unmarshal(arguments, &object, javaScriptSemantics) != nil {
		return arguments
	}
	isChanged := false
	for name, property := range s.Properties {
		value, present := object[name]
		if !present {
			continue
		}
		if decoded, ok := decodeStringifiedValue(property, value); ok {
			value, object[name], isChanged = decoded, decoded, true
		}
		if isUnsetValue(property, value) && !slices.Contains(s.Required, name) {
			delete(object, name)
			isChanged = true
		}
	}
	if !isChanged {
		return arguments
	}
	coerced, err := json.Marshal(object, javaScriptSemantics)
	if err != nil {
		panic(err) // every member is valid JSON
	}
	return coerced
}

// decodeStringifiedValue returns the JSON inside the string value, if it has the type that s expects.
func decodeStringifiedValue(s *jsonschema.Schema, value jsontext.Value) (jsontext.Value, bool) {
	var text string
	if value.Kind() != jsontext.KindString || json.Unmarshal(value, &text) != nil || text != strings.TrimSpace(text) {
		return nil, false
	}
	var decoded any
	if json.Unmarshal([]byte(text), &decoded) != nil {
		return nil, false
	}
	switch actual := getJSONType(decoded); actual {
	case "array", "boolean", "number":
		return jsontext.Value(text), actual == s.Type || actual == "number" && s.Type == "integer"
	}
	return nil, false
}

// isUnsetValue reports whether hosts send value in place of an absent property.
func isUnsetValue(s *jsonschema.Schema, value jsontext.Value) bool {
	if value.Kind() == jsontext.KindNumber && s.ExclusiveMinimum != nil && *s.ExclusiveMinimum == 0 {
		number, err := strconv.ParseFloat(string(value), 64)
		return err == nil && number == 0
	}
	return value.Kind() == jsontext.KindNull || string(value) == `""`
}
